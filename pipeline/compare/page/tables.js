// The tables below the picture.
const namedRow = (row) => element("span", {}, dot(layerOf(row)), row.label);
const breakableName = (name) =>
  element("span", {}, ...name.split(/(?<=_)|(?<=[a-z])(?=[A-Z][a-z])/).flatMap((word) => [word, element("wbr", {})]));

// A line's first cell names it, and stays in view when the table scrolls.
function showTable(id, headings, lines) {
  const head = (scope) => (content) => element("th", {scope}, element("span", {}, content));
  const cell = (content) => (content.tagName === "TD" ? content : element("td", {}, content));
  $(id).replaceChildren(
    element("thead", {}, element("tr", {}, ...headings.map(head("col")))),
    element("tbody", {}, ...lines.map(([name, ...cells]) => element("tr", {}, head("row")(name), ...cells.map(cell)))));
}

// A cell for each codec.
function psnrCells(figuresOfRow, detail) {
  const all = report.rows.map(figuresOfRow);
  const best = Math.max(...all.map(({psnr}) => psnr));
  return all.map((figures) =>
    element("td", {class: figures.psnr === best ? "best" : ""}, decibels(figures.psnr), element("small", {}, detail(figures))));
}

function texturesText({codec, textures}) {
  const scaled = codec === "bc7-same-memory" && textures.length > 0;
  return textures.map(({format}) => format).join(" ") + (scaled ? ` at ${sizeText(textures[0])}` : "");
}

function showTables({mip}) {
  const worst = (figures) => `${Math.round(255 * figures.worst_error)}`;
  const angles = ({angular_error: error}) => (error ? `${error.mean_degrees.toFixed(2)}°, worst ${error.worst_degrees.toFixed(0)}°` : "");
  showTable("totals", [`Mip ${mip}`, "PSNR", "GPU memory", "On disk", "Download (zstd)", "SSIM", "Worst of 255", "Normals", "Textures"],
    report.rows.map((row) => {
      const level = row.mips[mip];
      return [namedRow(row), decibels(level.psnr), ...[level.gpu_bytes, row.disk_bytes, row.zstd_bytes].map(bytesText),
              level.ssim.toFixed(4), worst(level), angles(level), texturesText(row)];
    }));
  showTable("maps", [`Mip ${mip}`, ...report.rows.map(namedRow)], report.maps.map(({name, channels}, m) => [
    breakableName(name), ...(channels.every(({constant}) => constant)
      ? report.rows.map(() => "constant")
      : psnrCells((row) => row.mips[mip].maps[m], (figures) => `${figures.ssim.toFixed(3)} / ${worst(figures)}`)),
  ]));
  showTable("mips", ["All maps", ...report.rows.map(namedRow)], levels.map((level, m) =>
    [`Mip ${m}, ${sizeText(level)}`, ...psnrCells((row) => row.mips[m], (figures) => bytesText(figures.gpu_bytes))]));
}

function showGlossary() {
  $("glossary").replaceChildren(...report.rows.flatMap((row) =>
    [element("dt", {}, namedRow(row)), element("dd", {}, CODECS[row.codec]?.about ?? "")]));
}
