// The picture, and where the material lies in it.
const picture = $("picture");
const scratch = table(3, () => element("canvas", {}));

// Where a mip lies in the canvas, and the pixels that one of its texels takes.
function placement(scene = state, mip = scene.mip) {
  const width = levels[0].width * scene.zoom;
  const height = levels[0].height * scene.zoom;
  return {
    x: Math.round(picture.width / 2 - scene.centerX * width), y: Math.round(picture.height / 2 - scene.centerY * height),
    across: width / levels[mip].width, down: height / levels[mip].height,
  };
}

// The pixels that an area of texels takes.
function boxOf(scene, {mip, x, y, width, height}) {
  const place = placement(scene, mip);
  return {x: place.x + x * place.across, y: place.y + y * place.down, width: width * place.across, height: height * place.down};
}

// The texels between two columns of pixels. They start a whole number of steps from the mip's corner, so that
// panning does not shimmer.
function areaInView(scene, mip, from = 0, to = picture.width) {
  const place = placement(scene, mip);
  const step = Math.max(1, Math.floor(1 / place.across));
  const first = (pixel, size) => Math.max(0, Math.floor(pixel / size / step) * step);
  const x = first(from - place.x, place.across);
  const y = first(-place.y, place.down);
  const width = Math.min(levels[mip].width, Math.ceil((to - place.x) / place.across)) - x;
  const height = Math.min(levels[mip].height, Math.ceil((picture.height - place.y) / place.down)) - y;
  return {mip, x, y, width, height, step};
}

// Paints one layer between two columns of pixels, and gives a function that puts it on the picture.
async function prepareLayer(scene, layer, mip, [from, to], wanted, canvas) {
  const area = areaInView(scene, mip, from, to);
  const tiles = tilesUnder(area).filter(wanted);
  if (tiles.length === 0) return () => {};
  const place = placement(scene, mip);
  const light = {
    x: (scene.lightX * picture.width - place.x) / place.across, y: (scene.lightY * picture.height - place.y) / place.down,
    z: 0.55 * Math.max(picture.height, 0.7 * picture.width) / place.down,
  };
  await paint(scene, layer, area, {tiles, light, step: area.step, canvas});
  const box = boxOf(scene, area);
  return (context) => {
    context.save();
    context.beginPath();
    context.rect(from, 0, to - from, picture.height);
    context.clip();
    context.imageSmoothingEnabled = place.across < 1 || mip !== scene.mip;
    context.drawImage(canvas, box.x, box.y, box.width, box.height);
    context.restore();
  };
}

// Nobody should take the preview for a codec's work.
function drawStripes(context, scene) {
  const side = Math.round(12 * devicePixelRatio);
  const stripe = element("canvas", {width: side, height: side}).getContext("2d");
  stripe.fillStyle = VIEWS[scene.view].standIn ? "#202020d0" : "#0004";
  stripe.fillRect(0, 0, side, side);
  // One line or the other shows on any colour.
  for (const [color, shift] of [["#fff3", 0], ["#0006", Math.ceil(devicePixelRatio)]]) {
    stripe.fillStyle = color;
    for (let i = 0; i < side; i++) stripe.fillRect((i + shift) % side, side - 1 - i, devicePixelRatio, 1);
  }
  context.save();
  context.globalCompositeOperation = "source-atop";
  context.fillStyle = context.createPattern(stripe.canvas, "repeat");
  context.fillRect(0, 0, picture.width, picture.height);
  context.restore();
}

function showHolding(mip, previewMip, crowded) {
  const coverage = holdings.coverage[mip];
  const preview = `only the source${previewMip > mip ? `, from mip ${previewMip}` : ""}`;
  $("holding").hidden = coverage === 1 && !crowded;
  $("holding").textContent = crowded
    ? `Too many texels are in view, so this is ${preview}. Zoom in, or choose a smaller mip, to see the codecs.`
    : `To stay small, this page shows the codecs on ${Number((100 * coverage).toPrecision(3))}% of mip ${mip}. ` +
      `Striped parts are ${preview}. All figures are of the whole material.`;
}

function sizePicture() {
  const [width, height] = [picture.clientWidth, picture.clientHeight].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  if (width !== picture.width || height !== picture.height) Object.assign(picture, {width, height});
}

async function drawPicture(scene) {
  const previewMip = Math.max(scene.mip, holdings.preview_mip);
  const countTiles = () => {
    const tiles = tilesUnder(areaInView(scene, scene.mip));
    const held = tiles.filter(isHeld).length;
    return {crowded: held > MOST_TILES_IN_VIEW, lacking: held < tiles.length};
  };
  // The note takes its room from the picture.
  showHolding(scene.mip, previewMip, countTiles().crowded);
  sizePicture();
  const {crowded, lacking} = countTiles();
  const split = Math.round(scene.wipe * picture.width);
  const held = (tile) => !crowded && isHeld(tile);
  const [preview, left, right, classes] = await Promise.all([
    prepareLayer({...scene, view: VIEWS[scene.view].standIn ?? scene.view}, 0, previewMip, [0, picture.width],
                 () => crowded || lacking, scratch[0]),
    prepareLayer(scene, scene.left, scene.mip, [0, split], held, scratch[1]),
    prepareLayer(scene, scene.right, scene.mip, [split, picture.width], held, scratch[2]),
    prepareClasses(scene),
  ]);
  const context = picture.getContext("2d");
  context.clearRect(0, 0, picture.width, picture.height);
  preview(context);
  if (crowded || lacking) drawStripes(context, scene);
  left(context);
  right(context);
  classes(context);
  $("wipe").style.left = `${100 * scene.wipe}%`;
  $("wipe").setAttribute("aria-valuenow", Math.round(100 * scene.wipe));
  $("light").style.left = `${100 * scene.lightX}%`;
  $("light").style.top = `${100 * scene.lightY}%`;
  $("zoom").textContent = `${Math.round(100 * placement(scene).across)}%`;
}

const fittingZoom = () => Math.min(picture.width / levels[0].width, picture.height / levels[0].height);

// The view that has an area as near the middle as it can be with no void beside the material, and the wipe through it.
function viewOn(area, zoom) {
  const center = (share, reach) => (reach > 0.5 ? 0.5 : clamp(share, reach, 1 - reach));
  const view = {
    zoom,
    centerX: center((area.x + area.width / 2) / levels[area.mip].width, picture.width / 2 / zoom / levels[0].width),
    centerY: center((area.y + area.height / 2) / levels[area.mip].height, picture.height / 2 / zoom / levels[0].height),
  };
  const box = boxOf(view, area);
  // A light on the wipe is fair to both sides.
  const wipe = clamp((box.x + box.width / 2) / picture.width, 0.1, 0.9);
  return {...view, wipe, lightX: wipe};
}

// Near enough to judge texels, with a whole number of pixels for each, and nearer if that hides the stripes.
function openingView() {
  const start = squareAt(0, ...report.start, report.region_side);
  const views = [2, 3, 4].map((pixels) => viewOn(start, Math.max(Math.round(pixels * devicePixelRatio), Math.floor(fittingZoom()))));
  const heldShare = (view) => {
    const tiles = tilesUnder(areaInView(view, 0));
    return tiles.filter(isHeld).length / tiles.length;
  };
  return views.find((view) => heldShare(view) > 0.9) ?? views.at(-1);
}
