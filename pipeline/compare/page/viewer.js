// The picture, and what the pointer does to it.
const state = {
  view: "lit", map: 0, mip: 0, range: 32, left: 0, right: 1,
  wipe: 0.5, lightX: 0.5, lightY: 0.25,  // As shares of the stage. The light starts fair to both sides.
  zoom: 1, centerX: 0.5, centerY: 0.5,  // Screen pixels a texel of mip 0, and shares of the material.
};
const picture = $("picture");
const scratch = document.createElement("canvas");
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
// The planes on show, and the choices that they were loaded for.
let shown = null;

// Where the mip lies in the canvas, and the pixels that one of its texels takes.
function placement() {
  const width = levels[0].width * state.zoom;
  const height = levels[0].height * state.zoom;
  return {
    x: Math.round(picture.width / 2 - state.centerX * width), y: Math.round(picture.height / 2 - state.centerY * height),
    across: width / levels[shown.mip].width, down: height / levels[shown.mip].height,
  };
}

function shaderFor(planes, light) {
  if (shown.view === "lit") return litShader(planes, light);
  const map = report.maps[shown.map];
  return shown.view === "map" ? mapShader(planes, map) : errorShader(shown.source, planes, map, state.range);
}

function drawSide(context, planes, from, to) {
  const place = placement();
  const level = levels[shown.mip];
  const step = Math.max(1, Math.floor(1 / place.across));
  // Whole steps from the mip's corner, so that panning does not shimmer.
  const first = (pixel, size) => Math.max(0, Math.floor(pixel / size / step) * step);
  const x = first(from - place.x, place.across);
  const y = first(-place.y, place.down);
  const width = Math.min(level.width, Math.ceil((to - place.x) / place.across)) - x;
  const height = Math.min(level.height, Math.ceil((picture.height - place.y) / place.down)) - y;
  if (width <= 0 || height <= 0) return;
  const light = {
    x: (state.lightX * picture.width - place.x) / place.across, y: (state.lightY * picture.height - place.y) / place.down,
    z: 0.55 * picture.height / place.down,
  };
  paint(shaderFor(planes, light), shown.mip, {x, y, width, height}, step, scratch);
  context.save();
  context.beginPath();
  context.rect(from, 0, to - from, picture.height);
  context.clip();
  context.imageSmoothingEnabled = place.across < 1;
  context.drawImage(scratch, place.x + x * place.across, place.y + y * place.down, width * place.across, height * place.down);
  context.restore();
}

function sizePicture() {
  picture.width = Math.round(picture.clientWidth * devicePixelRatio);
  picture.height = Math.round(picture.clientHeight * devicePixelRatio);
}

function draw() {
  if (!shown) return;
  sizePicture();
  const context = picture.getContext("2d");
  const split = Math.round(state.wipe * picture.width);
  drawSide(context, shown.left, 0, split);
  drawSide(context, shown.right, split, picture.width);
  $("wipe").style.left = `${100 * state.wipe}%`;
  $("wipe").setAttribute("aria-valuenow", Math.round(100 * state.wipe));
  $("light").style.left = `${100 * state.lightX}%`;
  $("light").style.top = `${100 * state.lightY}%`;
  $("zoom").textContent = `${Math.round(100 * placement().across)}%`;
}

let drawing = false;

function move(change) {
  Object.assign(state, change);
  for (const share of ["wipe", "lightX", "lightY", "centerX", "centerY"]) state[share] = clamp(state[share], 0, 1);
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    draw();
  });
}

const fittingZoom = () => Math.min(picture.width / levels[0].width, picture.height / levels[0].height);

// Shares of the stage.
function pointerAt(event) {
  const box = picture.getBoundingClientRect();
  return {x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height};
}

// Pans so that what lay under the pointer at `from` lies under it at `to`.
function carry(from, to, zoom) {
  const shift = (share, pixels, texels, at) => (share - 0.5) * pixels / (texels * at);
  const {width, height} = levels[0];
  move({
    centerX: state.centerX + shift(from.x, picture.width, width, state.zoom) - shift(to.x, picture.width, width, zoom),
    centerY: state.centerY + shift(from.y, picture.height, height, state.zoom) - shift(to.y, picture.height, height, zoom),
    zoom,
  });
}

function onDrag(element, follow) {
  let last = null;
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    last = pointerAt(event);
  });
  element.addEventListener("lostpointercapture", () => (last = null));
  element.addEventListener("pointermove", (event) => {
    if (!last) return;
    const at = pointerAt(event);
    follow(at, last);
    last = at;
  });
}

function probe(event) {
  if (!shown) return;
  const at = pointerAt(event);
  const place = placement();
  const {width, height} = levels[shown.mip];
  const x = Math.floor((at.x * picture.width - place.x) / place.across);
  const y = Math.floor((at.y * picture.height - place.y) / place.down);
  const inside = x >= 0 && y >= 0 && x < width && y < height && hasTexel(shown.mip, x, y) && shown.view !== "lit";
  const values = (planes) => report.maps[shown.map].channels.map(({index}) => planes[index][y * width + x]).join(" ");
  $("probe").textContent = inside ? `${x}, ${y}:  left ${values(shown.left)},  right ${values(shown.right)}` : "";
}

function listenToPointer() {
  onDrag(picture, (at, last) => carry(last, at, state.zoom));
  onDrag($("wipe"), (at) => move({wipe: at.x}));
  onDrag($("light"), (at) => move({lightX: at.x, lightY: at.y}));
  picture.addEventListener("pointermove", probe);
  $("wipe").addEventListener("keydown", (event) => {
    move({wipe: state.wipe + ({ArrowLeft: -0.02, ArrowRight: 0.02}[event.key] ?? 0)});
  });
  $("stage").addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const zoom = clamp(state.zoom * 2 ** (-pixels / 300), Math.min(1, fittingZoom()) / 2, Math.max(64, fittingZoom()));
    carry(pointerAt(event), pointerAt(event), zoom);
  }, {passive: false});
  new ResizeObserver(() => move({})).observe($("stage"));
}

// Puts the region in the middle, with the wipe through it.
function jumpTo(region) {
  const level = levels[shown.mip];
  const texelPixels = Math.max(1, Math.floor(picture.height / (3 * REGION_SIDE)));
  move({
    centerX: (region.x + region.width / 2) / level.width, centerY: (region.y + region.height / 2) / level.height,
    zoom: texelPixels * level.width / levels[0].width, wipe: 0.5,
  });
}
