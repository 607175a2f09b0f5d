// The figures, and the words for them. Layer 0 is the source, and layer n is row n - 1.
const report = JSON.parse($("report").textContent);
const levels = report.rows[0].mips;
const allChannels = report.maps.flatMap((map) => map.channels);
const ALL_MAPS = -1;
const colorMap = Math.max(0, report.maps.findIndex(({channels}) => channels[0].role === "color"));

// A codec's name is always its row's label.
const CODECS = {
  "weft": {color: "#ffb347", about: "The .weft file stays compressed on the GPU, and the shader decodes each texel that it needs."},
  "weft-to-bcn": {color: "#f47c9b", about: "The same file, turned into ordinary BCn textures as it loads. It saves disk, and no memory."},
  "bc7": {color: "#6cb6ff", about: "The maps as the GPU's usual high-quality textures: BC7, or BC4, BC5 or BC6H where those suit."},
  "bc1": {color: "#62d2b0", about: "The maps as the GPU's older textures, which are about half the size: BC1 (DXT1), or BC3 with alpha."},
  "bc7-same-memory": {color: "#b8a4ff", about: "The BC7 set with its resolution lowered until it fits in as little memory as Weft takes."},
  "against": {color: "#d9e66b", about: "The folder of textures that was given with --against."},
};
const rowOf = (codec) => report.rows.find((row) => row.codec === codec);
const layerOf = (row) => report.rows.indexOf(row) + 1;
const layerName = (layer) => (layer === 0 ? "Source" : report.rows[layer - 1].label);
const layerColor = (layer) => CODECS[report.rows[layer - 1]?.codec]?.color ?? "#ececec";
const tint = (layer) => `--color: ${layerColor(layer)}`;
const dot = (layer) => element("i", {class: "dot", style: tint(layer)});

function figuresOf(layer, {mip, map}) {
  const level = report.rows[layer - 1].mips[mip];
  return map === ALL_MAPS ? level : level.maps[map];
}

const isExact = (psnr) => psnr >= 100;
const decibels = (psnr) => (isExact(psnr) ? "exact" : `${psnr.toFixed(1)} dB`);
const sizeText = ({width, height}) => `${width}×${height}`;
const countText = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const subjectText = ({mip, map}) => `${map === ALL_MAPS ? "all maps" : report.maps[map].name}, mip ${mip}`;

function bytesText(bytes) {
  const rounded = Number(bytes.toPrecision(3));
  const power = clamp(Math.floor(Math.log10(rounded) / 3), 0, 3);
  return `${rounded / 1000 ** power} ${["B", "KB", "MB", "GB"][power]}`;
}
