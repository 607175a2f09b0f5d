// The classes of a format 2 file's tiles: their colours over the picture, their legend, and their names.

// From the poorest to the richest. They grow lighter, so that their order does not rest on hue.
const CLASS_COLORS = [[72, 44, 160], [26, 150, 200], [96, 204, 88], [253, 231, 37]];
const CLASS_OPACITY = 0.6;
// Tiles of fewer pixels get no lines between them.
const LEAST_OUTLINED_TILE = 12;

// Nothing for a mip that is stored plain.
const tierOf = (mip) => report.tiers.find((tier) => mip >= tier.first_mip && mip < tier.first_mip + tier.mips);
const tileSideAt = (tier, mip) => tier.side >> (mip - tier.first_mip);

const classesOf = (tier) => tier.classes.map((each, rank, {length}) =>
  ({...each, color: CLASS_COLORS[length > 1 ? Math.round(rank * (CLASS_COLORS.length - 1) / (length - 1)) : 1]}));
const classSwatch = ({color}) => element("i", {class: "dot swatch", style: `--color: rgb(${color})`});

// Gives each tile's class, and a canvas that has a pixel for each.
async function unpackClasses(tier) {
  const byPlanes = new Map(classesOf(tier).map((each) => [each.planes, each]));
  const tiles = Array.from(await inflate(tier.planes), (planes) => byPlanes.get(planes));
  const image = new ImageData(tier.across, tier.down);
  new Int32Array(image.data.buffer).set(tiles.map(({color}) => opaque(...color)));
  const canvas = element("canvas", {width: tier.across, height: tier.down});
  canvas.getContext("2d").putImageData(image, 0, 0);
  return {tiles, canvas};
}

const loadClasses = (tier) => (tier.loaded = tier.loaded ?? unpackClasses(tier));

function outlineTiles(context, scene, side) {
  const area = areaInView(scene, scene.mip);
  const box = boxOf(scene, area);
  const place = placement(scene);
  context.fillStyle = "#0008";
  for (let x = area.x - area.x % side + side; x < area.x + area.width; x += side) {
    context.fillRect(Math.round(place.x + x * place.across), box.y, 1, box.height);
  }
  for (let y = area.y - area.y % side + side; y < area.y + area.height; y += side) {
    context.fillRect(box.x, Math.round(place.y + y * place.down), box.width, 1);
  }
}

// Gives a function that lays the classes over the picture, on both sides of the wipe.
async function prepareClasses(scene) {
  const tier = scene.classes && tierOf(scene.mip);
  if (!tier) return () => {};
  const {canvas} = await loadClasses(tier);
  const side = tileSideAt(tier, scene.mip);
  const {width, height} = levels[scene.mip];
  const box = boxOf(scene, {mip: scene.mip, x: 0, y: 0, width, height});
  const tilePixels = side * placement(scene).across;
  return (context) => {
    context.save();
    // Under the colours the picture is grey, or its own would pass for a class's.
    Object.assign(context, {globalCompositeOperation: "saturation", fillStyle: "#000"});
    context.fillRect(box.x, box.y, box.width, box.height);
    Object.assign(context, {globalCompositeOperation: "source-over", globalAlpha: CLASS_OPACITY, imageSmoothingEnabled: tilePixels < 1});
    context.drawImage(canvas, 0, 0, width / side, height / side, box.x, box.y, box.width, box.height);
    if (tilePixels >= LEAST_OUTLINED_TILE * devicePixelRatio) outlineTiles(context, scene, side);
    context.restore();
  };
}

function tileShareText(share) {
  return share < 0.001 ? "under 0.1%" : `${Number((100 * share).toPrecision(share < 0.01 ? 1 : 3))}%`;
}

function showClassLegend({classes, mip}) {
  $("classes").setAttribute("aria-pressed", classes);
  $("class-legend").hidden = !classes;
  const tier = tierOf(mip);
  $("class-list").replaceChildren(...(tier ? classesOf(tier) : []).map((each) =>
    element("li", {}, classSwatch(each), element("b", {}, countText(each.planes, "plane")), " ",
            `${countText(each.bits, "bit")} a texel, ${tileShareText(each.tiles / tier.across / tier.down)} of tiles`)));
  if (!tier) return $("class-note").replaceChildren(`Mip ${mip} is stored as it is, without the network, so it has no classes.`);
  const shared = tier.mips > 1 ? `, and mips ${tier.first_mip} to ${tier.first_mip + tier.mips - 1} share them` : "";
  $("class-note").textContent = `Weft gives each tile of ${tier.side}×${tier.side} texels more planes of data where it has more detail. ` +
    `Tiles and bits are of mip ${tier.first_mip}${shared}.`;
}

// For the readout.
async function classOfTexel({classes, mip}, x, y) {
  const tier = classes && tierOf(mip);
  if (!tier) return "";
  const side = tileSideAt(tier, mip);
  const found = (await loadClasses(tier)).tiles[Math.floor(y / side) * tier.across + Math.floor(x / side)];
  return element("span", {id: "probe-class"}, " ", classSwatch(found), `Class of ${countText(found.planes, "plane")}`);
}
