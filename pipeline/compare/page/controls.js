// The buttons and lists around the picture.
function sideCaption(layer, scene) {
  if (layer === 0) return scene.view === "error" ? "Black: it has no error" : "Uncompressed";
  return `${decibels(figuresOf(layer, scene).psnr)} · ${bytesText(report.rows[layer - 1].mips[scene.mip].gpu_bytes)}`;
}

function showControls(scene) {
  for (const button of $("views").children) button.setAttribute("aria-pressed", button.dataset.view === scene.view);
  for (const key of ["map", "mip", "range", "left", "right"]) $(key).value = scene[key];
  $("marked").checked = scene.marked;
  $("light").hidden = scene.view !== "lit";
  $("range-tool").hidden = scene.view !== "error";
  for (const side of ["left", "right"]) {
    const box = $(`${side}-side`);
    box.style = tint(scene[side]);
    box.querySelector("b").textContent = layerName(scene[side]);
    box.querySelector("p").textContent = sideCaption(scene[side], scene);
  }
}

function offer(key, options, choose = (value) => move({[key]: value})) {
  $(key).append(...options.map(([value, text]) => element("option", {value}, text)));
  $(key).addEventListener("change", () => choose(Number($(key).value)));
}

// Leaves the view if it cannot show that map.
function chooseMap(map) {
  move({map, view: [state.view, ...Object.keys(VIEWS)].find((view) => VIEWS[view].map(map) === map)});
}

function makeControls() {
  // The lit view shows all maps, and the others go back to the one that was chosen.
  let chosenMap = ALL_MAPS;
  $("views").append(...Object.entries(VIEWS).map(([view, {label, map}]) =>
    element("button", {"data-view": view, click: () => move({view, map: map(state.map === ALL_MAPS ? chosenMap : state.map)})}, label)));
  offer("map", [[ALL_MAPS, "All maps"], ...report.maps.map(({name}, m) => [m, name])], (map) => chooseMap(chosenMap = map));
  offer("mip", levels.map((level, m) => [m, `${m}: ${sizeText(level)}`]));
  offer("range", [4, 8, 16, 32, 64, 128].map((range) => [range, `${range}`]));
  for (const side of ["left", "right"]) offer(side, table(report.rows.length + 1, (layer) => [layer, layerName(layer)]));
  $("marked").addEventListener("change", () => move({marked: $("marked").checked}));
  $("classes").hidden = report.tiers.length === 0;
  $("classes").addEventListener("click", () => move({classes: !state.classes}));
  $("zoom-in").addEventListener("click", () => zoomBy(2));
  $("zoom-out").addEventListener("click", () => zoomBy(0.5));
  for (const button of $("zooms").querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoomTo(Number(button.dataset.zoom)));
  }
  $("ramp").style.background = `linear-gradient(to right, ${HEAT.map((color) => `rgb(${color})`)})`;
}
