// The values of one texel. It is a place in the material, so they follow every change of map, mip and codec.
async function showProbe(scene) {
  const {width, height} = levels[scene.mip];
  const [x, y] = scene.probe ? [Math.floor(scene.probe.x * width), Math.floor(scene.probe.y * height)] : [-1, -1];
  const inside = x >= 0 && y >= 0 && x < width && y < height;
  $("spot").hidden = !inside;
  if (!inside) return $("probe").replaceChildren();
  cover($("spot"), boxOf(scene, {mip: scene.mip, x, y, width: 1, height: 1}));
  const tileClass = await classOfTexel(scene, x, y);
  const tile = squareAt(scene.mip, x, y);
  if (!isHeld(tile)) return $("probe").replaceChildren(`Texel ${x}, ${y} is not in this page`, tileClass);
  const map = report.maps[VIEWS.map.map(scene.map)];
  const sides = await Promise.all([scene.left, scene.right].map(async (layer) => {
    const planes = await loadTile(layer, tile);
    const values = map.channels.map(({index}) => planes[index][(y - tile.y) * tile.width + x - tile.x]);
    return element("span", {}, " ", dot(layer), `${layerName(layer)} `, element("b", {}, values.join(" ")));
  }));
  $("probe").replaceChildren(`Texel ${x}, ${y} of ${map.name}${map.rounded ? ", in 8 bits" : ""}`, tileClass, ...sides);
}
