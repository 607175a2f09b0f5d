// The worst regions of the whole mip: their list, and their marks on the picture.
const judgedLayer = (scene) => scene.right || scene.left;

function worstRegions(scene) {
  const layer = judgedLayer(scene);
  return (layer === 0 ? [] : figuresOf(layer, scene).regions).map(([x, y, psnr], index) => ({
    ...squareAt(scene.mip, x, y, report.region_side), psnr, rank: index + 1, held: isHeld(squareAt(scene.mip, x, y)),
  }));
}

const rankBadge = ({rank}) => element("span", {class: "rank"}, rank);

// Fills the picture with the region and its surroundings.
function jumpTo(region) {
  const level = levels[region.mip];
  const texelPixels = Math.max(1, Math.floor(Math.min(picture.width, picture.height) / (2.5 * report.region_side)));
  move({...viewOn(region, Math.max(fittingZoom(), texelPixels * level.width / levels[0].width)), probe: null});
  const stage = $("stage").getBoundingClientRect();
  if (stage.top >= 0 && stage.bottom <= innerHeight) return;
  $($("viewer").offsetHeight < innerHeight ? "viewer" : "stage").scrollIntoView({block: "nearest"});
}

function missingRegionsText(layer, regions) {
  if (layer === 0) return "Choose a codec for one side.";
  if (regions.length === 0) return "There are none: every texel that can be seen is exact.";
  const missing = regions.filter(({held}) => !held).map(({rank}) => rank);
  return missing.length === 0 ? "" : `This page had no room for ${missing.length === 1 ? "region" : "regions"} ${missing.join(", ")}.`;
}

async function showWorstRegions(scene) {
  const layer = judgedLayer(scene);
  const regions = worstRegions(scene);
  const buttons = await Promise.all(regions.filter(({held}) => held).map(async (region) =>
    element("button", {id: `region-${region.rank}`, title: `Go to texel ${region.x}, ${region.y}`, click: () => jumpTo(region)},
            await paint(scene, layer, region, {light: lightOver(region)}), rankBadge(region), " ", decibels(region.psnr))));
  refill($("worst"), buttons);
  $("worst").style = $("marks").style = tint(layer);
  $("worst-subject").textContent = `${layerName(layer)}: ${subjectText(scene)}`;
  $("worst-note").textContent = missingRegionsText(layer, regions);
}

// Of marks whose numbers would cover each other, the worst has its number.
function drawMarks(scene) {
  const side = 17 * devicePixelRatio;
  const badges = [];
  $("marks").replaceChildren(...(scene.marked ? worstRegions(scene) : []).map((region) => {
    const box = boxOf(scene, region);
    const atTop = box.y < side;
    const badge = {x: box.x, y: atTop ? box.y + box.height : box.y - side};
    const free = badges.every(({x, y}) => Math.max(Math.abs(x - badge.x), Math.abs(y - badge.y)) >= side);
    if (free) badges.push(badge);
    return cover(element("div", {class: atTop ? "at-top" : ""}, free ? rankBadge(region) : ""), box);
  }));
}
