// What the reader has chosen, and how each view turns texels into colours.
const state = {
  view: "lit", map: ALL_MAPS, mip: 0, range: 32, left: 0, right: 1, marked: true, classes: false,
  wipe: 0.5, lightX: 0.5, lightY: 0.2,  // As shares of the stage.
  zoom: 1, centerX: 0.5, centerY: 0.5,  // Screen pixels a texel of mip 0, and shares of the material.
  probe: null,  // The place whose values are shown, in shares of the material.
  stage: "",  // Its size, so that a change redraws.
};

// A scene is a copy of the state. `shader` is for one tile, and `map` says which map the view shows in place of
// the chosen one. A view with `standIn` cannot show the source alone.
const VIEWS = {
  lit: {
    label: "Lit",
    map: () => ALL_MAPS,
    shader: ({planes, light}) => litShader(planes, light),
  },
  map: {
    label: "Map",
    map: (chosen) => (chosen === ALL_MAPS ? colorMap : chosen),
    shader: ({planes, scene}) => mapShader(planes, report.maps[VIEWS.map.map(scene.map)]),
  },
  error: {
    label: "Error",
    map: (chosen) => chosen,
    shader: ({planes, source, scene}) => errorShader(source, planes, report.maps[scene.map]?.channels ?? allChannels, scene.range),
    standIn: "map",
  },
};

// A canvas of every `step`th texel of `area`, from those tiles. It is clear elsewhere.
async function paint(scene, layer, area, {tiles = tilesUnder(area), light, step = 1, canvas = element("canvas", {})}) {
  const loaded = await Promise.all(tiles.map((tile) => Promise.all([loadTile(layer, tile), loadTile(0, tile)])));
  const image = new ImageData(Math.ceil(area.width / step), Math.ceil(area.height / step));
  const pixels = new Int32Array(image.data.buffer);
  const pixelAt = (texel, first, count) => clamp(Math.ceil((texel - first) / step), 0, count);
  tiles.forEach((tile, t) => {
    const shader = VIEWS[scene.view].shader({planes: loaded[t][0], source: loaded[t][1], scene, light});
    const [left, right] = [tile.x, tile.x + tile.width].map((x) => pixelAt(x, area.x, image.width));
    const [top, bottom] = [tile.y, tile.y + tile.height].map((y) => pixelAt(y, area.y, image.height));
    for (let row = top; row < bottom; row++) {
      const y = area.y + row * step;
      const first = (y - tile.y) * tile.width - tile.x;
      for (let at = row * image.width + left, x = area.x + left * step, n = left; n < right; n++, x += step) {
        pixels[at++] = shader(first + x, x, y);
      }
    }
  });
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// For a small picture, which the reader's light does not reach. From straight above it would glare.
function lightOver({x, y, width, height}) {
  const side = Math.max(width, height);
  return {x: x - side / 2, y: y - side / 2, z: 3 * side};
}
