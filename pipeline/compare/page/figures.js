// The verdicts, the plot and the tables. Names come from files, so they only ever become text nodes.
const CODECS = {
  "weft": {color: "#ffb347", short: "Weft"},
  "weft-to-bcn": {color: "#f47c9b", short: "Weft to BCn"},
  "bc7": {color: "#6cb6ff", short: "BC7"},
  "bc1": {color: "#62d2b0", short: "BC1"},
  "bc7-same-memory": {color: "#b8a4ff", short: "BC7, scaled down"},
  "against": {color: "#d9e66b", short: "Your DDS"},
};
const rowOf = (codec) => report.rows.find((row) => row.codec === codec);
const tint = (row) => `--color: ${row ? CODECS[row.codec].color : "#ececec"}`;
const decibels = (psnr) => (psnr >= 100 ? "exact" : `${psnr.toFixed(1)} dB`);

function bytesText(bytes) {
  const power = clamp(Math.floor(Math.log10(bytes) / 3), 0, 3);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "KB", "MB", "GB"][power]}`;
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS($("plot").namespaceURI, tag), attributes, children);

function showVerdicts() {
  const weft = rowOf("weft");
  const gain = (row, other) => {
    const lead = row.psnr - other.psnr;
    return Math.abs(lead) < 0.05 ? "same PSNR" : `${Math.abs(lead).toFixed(1)} dB ${lead > 0 ? "better" : "worse"}`;
  };
  const share = (bytes, other, what) => (other > 0 ? `${Math.round(100 * bytes / other)}% of the ${what}, ` : "");
  const versus = (row) => share(weft.gpu_bytes, row.gpu_bytes, "memory") + gain(weft, row);
  const [bc7, bc1, scaled, loaded] = ["bc7", "bc1", "bc7-same-memory", "weft-to-bcn"].map(rowOf);
  const verdicts = [
    [bc7, "Weft against BC7", versus(bc7)],
    [bc1, "against BC1", versus(bc1)],
    [scaled, "against BC7 in the same memory", gain(weft, scaled)],
    [loaded, "transcoded, against BC7 with zstd", share(loaded.zstd_bytes, bc7.zstd_bytes, "disk") + gain(loaded, bc7)],
  ];
  $("verdicts").replaceChildren(...verdicts.map(([row, subject, verdict]) =>
    element("div", {style: tint(row)}, element("span", {class: "hint"}, subject), element("b", {}, verdict))));
}

// Gives each label the nearest line at which it covers no point and no other label.
function spreadLabels(points) {
  const taken = points.map(({x, y}) => ({left: x - 5, width: 10, y: y + 4}));
  for (const point of points) {
    const width = 6.5 * point.text.length;
    const left = point.x > 190 ? point.x - 10 - width : point.x + 10;
    const covers = (y) => taken.some((box) => box.left < left + width && left < box.left + box.width && Math.abs(box.y - y) < 12);
    point.labelY = [4, -2, 10, -9, 17, -22, 30, 43].map((shift) => point.y + shift).find((y) => !covers(y)) ?? point.y;
    taken.push({left, width, y: point.labelY});
  }
}

// `figures(row)` gives the PSNR to plot.
function showPlot(mip, figures, choose) {
  const points = report.rows.map((row) => ({
    row, doublings: Math.log2(Math.max(1, row.mips[mip].gpu_bytes)), psnr: figures(row).psnr,
    text: `${CODECS[row.codec].short} ${figures(row).psnr.toFixed(1)}`,
  }));
  const span = (key, margin) => [Math.min(...points.map((p) => p[key])) - margin, Math.max(...points.map((p) => p[key])) + margin];
  const [least, most] = span("doublings", 0.5);
  const [low, high] = span("psnr", 2);
  const xOf = (doublings) => 40 + 286 * (doublings - least) / (most - least);
  const yOf = (psnr) => 236 - 220 * (psnr - low) / (high - low);
  const parts = [];
  const step = high - low > 40 ? 20 : high - low > 12 ? 5 : 2;
  for (let psnr = Math.ceil(low / step) * step; psnr <= high; psnr += step) {
    parts.push(shape("line", {x1: 44, x2: 328, y1: yOf(psnr), y2: yOf(psnr)}),
               shape("text", {x: 40, y: yOf(psnr) + 4, "text-anchor": "end"}, `${psnr} dB`));
  }
  for (let power = 0; power < 11; power++) {
    for (const bytes of (most - least > 7 ? [1] : [1, 2, 5]).map((digit) => digit * 10 ** power)) {
      const x = xOf(Math.log2(bytes));
      if (x < 44 || x > 320) continue;
      parts.push(shape("line", {x1: x, x2: x, y1: 12, y2: 240}), shape("text", {x, y: 256, "text-anchor": "middle"}, bytesText(bytes)));
    }
  }
  for (const point of points) Object.assign(point, {x: xOf(point.doublings), y: yOf(point.psnr)});
  spreadLabels(points);
  points.forEach(({row, x, y, labelY, text}, index) => {
    const label = {x: x > 190 ? x - 10 : x + 10, y: labelY, "text-anchor": x > 190 ? "end" : "start"};
    const mark = shape("g", {class: "point", style: tint(row)}, shape("circle", {cx: x, cy: y, r: 5}), shape("text", label, text));
    mark.addEventListener("click", () => choose(index + 1));
    parts.push(mark);
  });
  $("plot").replaceChildren(...parts);
}

function showTable(id, headings, lines) {
  const cell = (content) => (content.tagName === "TD" ? content : element("td", {}, content));
  $(id).replaceChildren(element("tr", {}, ...headings.map((heading) => element("th", {}, heading))),
                        ...lines.map((line) => element("tr", {}, ...line.map(cell))));
}

function showTables(mip) {
  const named = (row) => element("span", {}, element("i", {class: "dot", style: tint(row)}), row.label);
  const worst = (figures) => `${Math.round(255 * figures.worst_error)}`;
  const angles = ({angular_error: error}) => (error ? `${error.mean_degrees.toFixed(2)}°, worst ${error.worst_degrees.toFixed(0)}°` : "");
  const textures = (row) => row.textures.map(({format}) => format).join(" ") +
    (row.codec === "bc7-same-memory" && row.textures.length > 0 ? ` at ${row.textures[0].width}×${row.textures[0].height}` : "");
  showTable("totals", [`Mip ${mip}`, "GPU memory", "On disk", "With zstd", "PSNR", "SSIM", "Worst of 255", "Normals", "Textures"],
    report.rows.map((row) => {
      const level = row.mips[mip];
      return [named(row), ...[level.gpu_bytes, row.disk_bytes, row.zstd_bytes].map(bytesText), decibels(level.psnr),
              level.ssim.toFixed(4), worst(level), angles(level), textures(row)];
    }));
  const across = (figuresOf, detail) => {
    const all = report.rows.map(figuresOf);
    const best = Math.max(...all.map(({psnr}) => psnr));
    return all.map((figures) =>
      element("td", {class: figures.psnr === best ? "best" : ""}, decibels(figures.psnr), element("small", {}, detail(figures))));
  };
  showTable("maps", [`Mip ${mip}`, ...report.rows.map(named)], report.maps.map(({name}, m) =>
    [name, ...across((row) => row.mips[mip].maps[m], (figures) => `${figures.ssim.toFixed(3)} / ${worst(figures)}`)]));
  showTable("mips", ["", ...report.rows.map(named)], levels.map(({width, height}, m) =>
    [`Mip ${m}, ${width}×${height}`, ...across((row) => row.mips[m], (figures) => bytesText(figures.gpu_bytes))]));
}
