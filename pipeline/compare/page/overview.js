// The whole material in a corner, with what is in view, the worst regions, and what the page holds.
const overview = $("overview");
let overviewPicture = null;

function paintOverview() {
  const mip = Math.max(holdings.preview_mip, levels.findIndex(({width, height}) => Math.max(width, height) <= 256));
  const area = {mip, x: 0, y: 0, width: levels[mip].width, height: levels[mip].height};
  return paint({view: "lit"}, 0, area, {light: lightOver(area)});
}

const heldMasks = [];

// Has a pixel for each tile of the mip, which is dark where the page lacks it.
function heldMask(mip) {
  if (heldMasks[mip]) return heldMasks[mip];
  const {width, height} = levels[mip];
  const context = element("canvas", {width: Math.ceil(width / TILE_SIDE), height: Math.ceil(height / TILE_SIDE)}).getContext("2d");
  context.fillStyle = "#0009";
  for (const tile of tilesUnder({mip, x: 0, y: 0, width, height})) {
    if (!isHeld(tile)) context.fillRect(tile.x / TILE_SIDE, tile.y / TILE_SIDE, 1, 1);
  }
  return heldMasks[mip] = context.canvas;
}

async function drawOverview(scene) {
  overviewPicture = overviewPicture ?? paintOverview();
  const painted = await overviewPicture;
  const level = levels[scene.mip];
  const whole = boxOf(scene, {mip: 0, x: 0, y: 0, width: levels[0].width, height: levels[0].height});
  overview.hidden = whole.x >= -1 && whole.y >= -1 &&
    whole.x + whole.width <= picture.width + 1 && whole.y + whole.height <= picture.height + 1;
  const longest = Math.min(128, picture.clientWidth / 4.5) / Math.max(whole.width, whole.height);
  const [width, height] = [whole.width, whole.height].map((side) => Math.round(Math.max(16, side * longest) * devicePixelRatio));
  Object.assign(overview, {width, height}).style.width = `${width / devicePixelRatio}px`;
  const context = overview.getContext("2d");
  context.drawImage(painted, 0, 0, width, height);
  context.imageSmoothingEnabled = false;
  context.drawImage(heldMask(scene.mip), 0, 0, level.width / TILE_SIDE, level.height / TILE_SIDE, 0, 0, width, height);
  context.lineWidth = devicePixelRatio;
  context.fillStyle = layerColor(judgedLayer(scene));
  for (const region of scene.marked ? worstRegions(scene) : []) {
    context.beginPath();
    context.arc((region.x + region.width / 2) / level.width * width, (region.y + region.height / 2) / level.height * height,
                3 * devicePixelRatio, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
  context.strokeStyle = "#fff";
  context.strokeRect(-whole.x / whole.width * width, -whole.y / whole.height * height,
                     picture.width / whole.width * width, picture.height / whole.height * height);
}
