// The report's data. Codec 0 is the source, and codec n is row n - 1.
const $ = (id) => document.getElementById(id);
const report = JSON.parse($("report").textContent);
const levels = report.rows[0].mips;
const allChannels = report.maps.flatMap((map) => map.channels);

async function inflate(id) {
  const text = atob($(id).textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The source holds differences from its neighbours, and a codec differences from the source.
async function unpackPlane(codec, mip, channel) {
  const plane = await inflate(`plane-${codec}-${mip}-${channel}`);
  if (codec > 0) {
    const source = await loadPlane(0, mip, channel);
    for (let i = 0; i < plane.length; i++) plane[i] += source[i];
    return plane;
  }
  const width = levels[mip].width;
  for (let row = 0; row < plane.length; row += width) {
    for (let i = row + 1; i < row + width; i++) plane[i] += plane[i - 1];
  }
  for (let i = width; i < plane.length; i++) plane[i] += plane[i - width];
  return plane;
}

const loadedPlanes = new Map();

function loadPlane(codec, mip, channel) {
  const key = `${codec}-${mip}-${channel}`;
  const plane = loadedPlanes.get(key) ?? unpackPlane(codec, mip, channel);
  loadedPlanes.delete(key);
  loadedPlanes.set(key, plane);
  // Enough for the source and both sides. The one unused for longest goes.
  if (loadedPlanes.size > 4 * allChannels.length) loadedPlanes.delete(loadedPlanes.keys().next().value);
  return plane;
}

// An array that has those channels' planes at their indices.
async function loadPlanes(codec, mip, channels) {
  const planes = [];
  await Promise.all(channels.map(async ({index}) => (planes[index] = await loadPlane(codec, mip, index))));
  return planes;
}

function hasTexel(mip, x, y) {
  const tile = (texel) => Math.floor(texel / report.tile_side);
  return report.tiles[mip][tile(y) * (tile(levels[mip].width - 1) + 1) + tile(x)];
}

const REGION_SIDE = 32;

// The squares with the most squared error, of which no two touch.
function worstRegions(source, decoded, mip, count) {
  const {width, height} = levels[mip];
  const regions = [];
  for (let y = 0; y < height; y += REGION_SIDE) {
    for (let x = 0; x < width; x += REGION_SIDE) {
      const region = {x, y, width: Math.min(REGION_SIDE, width - x), height: Math.min(REGION_SIDE, height - y)};
      let squares = 0;
      let samples = 0;
      source.forEach((plane, c) => {
        const other = decoded[c];
        for (let row = y * width + x; row < (y + region.height) * width; row += width) {
          for (let i = row; i < row + region.width; i++) squares += (plane[i] - other[i]) ** 2;
        }
        samples += region.width * region.height;
      });
      if (squares > 0) regions.push({...region, squares, psnr: 10 * Math.log10(255 * 255 * samples / squares)});
    }
  }
  const chosen = [];
  for (const region of regions.sort((a, b) => b.squares - a.squares)) {
    const touches = (other) => Math.max(Math.abs(other.x - region.x), Math.abs(other.y - region.y)) <= REGION_SIDE;
    if (chosen.length < count && !chosen.some(touches)) chosen.push(region);
  }
  return chosen;
}
