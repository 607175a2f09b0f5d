// Quality against GPU memory. Each codec's name has a line of its own beside the plot, so that none can cover another.

// Gives the range of the values with a margin, and the function that lays it between two coordinates.
function plotAxis(values, margin, from, to) {
  const [low, high] = [Math.min(...values) - margin, Math.max(...values) + margin];
  return {low, high, at: (value) => from + (to - from) * (value - low) / (high - low)};
}

function plotGrid(frame, memory, quality) {
  const parts = [];
  const step = [2, 5, 10].find((each) => quality.high - quality.low < 6 * each) ?? 20;
  for (let psnr = Math.ceil(quality.low / step) * step; psnr <= Math.min(quality.high, 100); psnr += step) {
    const y = quality.at(psnr);
    parts.push(shape("line", {x1: frame.left, x2: frame.right, y1: y, y2: y}),
               shape("text", {x: frame.left - 3, y: y + 4, "text-anchor": "end"}, isExact(psnr) ? "exact" : `${psnr} dB`));
  }
  let lastX = -Infinity;
  for (const bytes of table(33, (i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3))) {
    const x = memory.at(Math.log2(bytes));
    if (x < Math.max(frame.left, lastX + 50) || x > frame.right) continue;
    lastX = x;
    parts.push(shape("line", {x1: x, x2: x, y1: frame.top, y2: frame.bottom}),
               shape("text", {x, y: frame.bottom + 16, "text-anchor": "middle"}, bytesText(bytes)));
  }
  return parts;
}

function showPlot(scene) {
  const points = report.rows.map((row) => {
    const bytes = row.mips[scene.mip].gpu_bytes;
    return {layer: layerOf(row), bytes, doublings: Math.log2(Math.max(1, bytes)), psnr: figuresOf(layerOf(row), scene).psnr};
  }).sort((a, b) => b.psnr - a.psnr);
  const pick = (layer) => () => move({right: layer});
  refill($("legend"), points.map(({layer, bytes, psnr}) =>
    element("button", {id: `legend-${layer}`, style: tint(layer), title: "Show it on the right",
                       "aria-pressed": layer === scene.right, click: pick(layer)},
            element("b", {}, layerName(layer)), element("span", {class: "quiet"}, `${decibels(psnr)} · ${bytesText(bytes)}`))));
  const {width, height} = $("plot").getBoundingClientRect();
  const frame = {left: 38, right: width - 16, top: 14, bottom: height - 26};
  const memory = plotAxis(points.map(({doublings}) => doublings), 0.7, frame.left, frame.right);
  const quality = plotAxis(points.map(({psnr}) => psnr), 2, frame.bottom, frame.top);
  $("plot").replaceChildren(...plotGrid(frame, memory, quality), ...points.map(({layer, doublings, psnr}, place) => {
    const [x, y] = [memory.at(doublings), quality.at(psnr)];
    const leader = `M${x} ${y}H${frame.right}L${width} ${(place + 0.5) / points.length * height}`;
    return shape("g", {class: "point", style: tint(layer), click: pick(layer)},
                 shape("path", {d: leader}), shape("circle", {cx: x, cy: y, r: 6}));
  }));
  $("plot-subject").textContent = `Of ${subjectText(scene)}. Higher and further left is better.`;
}
