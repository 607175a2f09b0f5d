// The texels that the page holds. tile_packing.cpp packs them.
const holdings = JSON.parse($("holdings").textContent);
const TILE_SIDE = report.tile_side;
// More than this in view would take seconds to unpack, and much memory.
const MOST_TILES_IN_VIEW = 1200;
const [LESS_SOURCE, LESS_LAST_CHANNEL, LESS_NEIGHBOURS] = [1, 2, 4];

const tileId = (layer, {mip, x, y}) => `tile-${layer}-${mip}-${x / TILE_SIDE}-${y / TILE_SIDE}`;
// Whether every codec's texels are there.
const isHeld = (tile) => $(tileId(report.rows.length, tile)) !== null;

// The square of a grid that has the texel, less what lies past the mip's edge.
function squareAt(mip, x, y, side = TILE_SIDE) {
  const [left, top] = [x - x % side, y - y % side];
  return {mip, x: left, y: top, width: Math.min(side, levels[mip].width - left), height: Math.min(side, levels[mip].height - top)};
}

function tilesUnder({mip, x, y, width, height}) {
  const tiles = [];
  for (let top = y - y % TILE_SIDE; top < y + height; top += TILE_SIDE) {
    for (let left = x - x % TILE_SIDE; left < x + width; left += TILE_SIDE) tiles.push(squareAt(mip, left, top));
  }
  return width > 0 && height > 0 ? tiles : [];
}

async function inflate(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function addNeighbours(plane, width) {
  for (let i = 1; i < width; i++) plane[i] += plane[i - 1] - 128;
  for (let row = width; row < plane.length; row += width) {
    plane[row] += plane[row - width] - 128;
    for (let i = row + 1; i < row + width; i++) {
      const left = plane[i - 1], above = plane[i - width];
      plane[i] += clamp(left + above - plane[i - width - 1], Math.min(left, above), Math.max(left, above)) - 128;
    }
  }
}

async function unpackTile(layer, tile) {
  const [bytes, source] = await Promise.all([inflate($(tileId(layer, tile)).textContent), layer > 0 && loadTile(0, tile)]);
  const size = tile.width * tile.height;
  const planes = [];
  for (let c = 0, at = 0; at < bytes.length; c++, at += 1 + size) {
    const prediction = bytes[at];
    const plane = planes[c] = bytes.subarray(at + 1, at + 1 + size);
    const add = (other, sign) => {
      for (let i = 0; i < size; i++) plane[i] += sign * (other[i] - 128);
    };
    if (prediction & LESS_NEIGHBOURS) addNeighbours(plane, tile.width);
    if (prediction & LESS_LAST_CHANNEL) add(planes[c - 1], 1);
    if (prediction & LESS_LAST_CHANNEL && prediction & LESS_SOURCE) add(source[c - 1], -1);
    if (prediction & LESS_SOURCE) add(source[c], 1);
  }
  return planes;
}

const loadedTiles = new Map();

// Gives a plane of bytes for each channel.
function loadTile(layer, tile) {
  const id = tileId(layer, tile);
  const planes = loadedTiles.get(id) ?? unpackTile(layer, tile);
  loadedTiles.delete(id);
  loadedTiles.set(id, planes);
  // Enough for the source and both sides. The one unused for longest goes.
  if (loadedTiles.size > 3 * MOST_TILES_IN_VIEW) loadedTiles.delete(loadedTiles.keys().next().value);
  return planes;
}
