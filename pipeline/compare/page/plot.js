// Quality against GPU memory. Each codec's name has a line of its own beside the plot, so that none can cover another.
const PLOT = {left: 42, right: 144, top: 14, bottom: 214, width: 160, height: 240};

// Gives the range of the values with a margin, and the function that lays it between two coordinates.
function plotAxis(values, margin, from, to) {
  const [low, high] = [Math.min(...values) - margin, Math.max(...values) + margin];
  return {low, high, at: (value) => from + (to - from) * (value - low) / (high - low)};
}

function plotGrid(memory, quality) {
  const parts = [];
  const step = [2, 5, 10].find((each) => quality.high - quality.low < 6 * each) ?? 20;
  for (let psnr = Math.ceil(quality.low / step) * step; psnr <= Math.min(quality.high, 100); psnr += step) {
    const y = quality.at(psnr);
    parts.push(shape("line", {x1: PLOT.left, x2: PLOT.right, y1: y, y2: y}),
               shape("text", {x: PLOT.left - 3, y: y + 4, "text-anchor": "end"}, isExact(psnr) ? "exact" : `${psnr} dB`));
  }
  let lastX = -Infinity;
  for (const bytes of table(33, (i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3))) {
    const x = memory.at(Math.log2(bytes));
    if (x < Math.max(PLOT.left, lastX + 50) || x > PLOT.right) continue;
    lastX = x;
    parts.push(shape("line", {x1: x, x2: x, y1: PLOT.top, y2: PLOT.bottom}),
               shape("text", {x, y: PLOT.bottom + 16, "text-anchor": "middle"}, bytesText(bytes)));
  }
  return parts;
}

function showPlot(scene) {
  const points = report.rows.map((row) => {
    const bytes = row.mips[scene.mip].gpu_bytes;
    return {layer: layerOf(row), bytes, doublings: Math.log2(Math.max(1, bytes)), psnr: figuresOf(layerOf(row), scene).psnr};
  }).sort((a, b) => b.psnr - a.psnr);
  const memory = plotAxis(points.map(({doublings}) => doublings), 0.7, PLOT.left, PLOT.right);
  const quality = plotAxis(points.map(({psnr}) => psnr), 2, PLOT.bottom, PLOT.top);
  const pick = (layer) => () => move({right: layer});
  $("plot").replaceChildren(...plotGrid(memory, quality), ...points.map(({layer, doublings, psnr}, place) => {
    const [x, y] = [memory.at(doublings), quality.at(psnr)];
    const leader = `M${x} ${y}H${PLOT.right}L${PLOT.width} ${(place + 0.5) / points.length * PLOT.height}`;
    return shape("g", {class: "point", style: tint(layer), click: pick(layer)},
                 shape("path", {d: leader}), shape("circle", {cx: x, cy: y, r: 6}));
  }));
  refill($("legend"), points.map(({layer, bytes, psnr}) =>
    element("button", {id: `legend-${layer}`, style: tint(layer), title: "Show it on the right",
                       "aria-pressed": layer === scene.right, click: pick(layer)},
            element("b", {}, layerName(layer)), element("span", {class: "quiet"}, `${decibels(psnr)} · ${bytesText(bytes)}`))));
  $("plot-subject").textContent = `Of ${subjectText(scene)}. Higher and further left is better.`;
}
