// Joins the controls to the picture and the figures.
const codecName = (codec) => (codec === 0 ? "Source" : report.rows[codec - 1].label);

// Of the chosen map, or of all of them in the lit view.
function figuresOf(row) {
  const level = row.mips[state.mip];
  return state.view === "lit" ? level : level.maps[state.map];
}

function showControls() {
  for (const button of $("views").children) button.setAttribute("aria-pressed", button.dataset.view === state.view);
  for (const key of ["map", "mip", "range", "left", "right"]) $(key).value = state[key];
  $("light").hidden = state.view !== "lit";
  $("range-tool").hidden = state.view !== "error";
  for (const side of ["left", "right"]) {
    const row = report.rows[state[side] - 1];
    $(`${side}-side`).style = tint(row);
    $(side).nextElementSibling.textContent =
      row ? `${decibels(figuresOf(row).psnr)} · ${bytesText(row.mips[state.mip].gpu_bytes)} on the GPU` : "Uncompressed";
  }
  $("hint").textContent = "Drag to pan, and scroll to zoom. " + (state.view === "lit" ? "Drag the light to move it. " : "") +
    (report.tiles[state.mip].includes(false)
      ? "This mip has its middle and Weft's worst tiles; the striped rest needs --html-whole." : "");
  const subject = `${state.view === "lit" ? "All maps" : report.maps[state.map].name}, mip ${state.mip}`;
  $("plot-subject").textContent = subject;
  $("worst-subject").textContent = `${codecName(state.right || state.left)}. Click one to go there.`;
}

function showWorstRegions() {
  const planes = state.right > 0 ? shown.right : shown.left;
  $("worst").replaceChildren(...worstRegions(shown.source, planes, shown.mip, 9).map((region) => {
    const light = {x: region.x - REGION_SIDE, y: region.y - REGION_SIDE, z: 4 * REGION_SIDE};
    const button = element("button", {title: `At ${region.x}, ${region.y}`},
                           paint(shaderFor(planes, light), shown.mip, region), decibels(region.psnr));
    button.addEventListener("click", () => jumpTo(region));
    return button;
  }));
}

let latestChoice = null;

async function choose(change) {
  const choice = latestChoice = {...Object.assign(state, change)};
  document.body.setAttribute("aria-busy", true);
  showControls();
  showPlot(state.mip, figuresOf, (right) => choose({right}));
  showTables(state.mip);
  const channels = state.view === "lit" ? allChannels : report.maps[state.map].channels;
  const [source, left, right] =
    await Promise.all([0, choice.left, choice.right].map((codec) => loadPlanes(codec, choice.mip, channels)));
  if (choice !== latestChoice) return;
  shown = {view: choice.view, map: choice.map, mip: choice.mip, source, left, right};
  draw();
  showWorstRegions();
  document.body.setAttribute("aria-busy", false);
}

function offer(key, options) {
  $(key).append(...options.map(([value, text]) => element("option", {value}, text)));
  // The lit view shows every map, so choosing one leaves it.
  const view = () => (key === "map" && state.view === "lit" ? "map" : state.view);
  $(key).addEventListener("change", () => choose({[key]: Number($(key).value), view: view()}));
}

function chooseView(view) {
  // The source has no error to show, so BC7 takes its side while the errors are up.
  const bc7 = report.rows.indexOf(rowOf("bc7")) + 1;
  if (view === "error" && state.left === 0) return choose({view, left: bc7, borrowed: bc7});
  if (view === "error") return choose({view});
  return choose({view, left: state.left === state.borrowed ? 0 : state.left, borrowed: null});
}

// `pixels` is for each texel, or 0 to see all of them, which needs a mip that the page has whole.
function chooseZoom(pixels) {
  if (pixels > 0) return move({zoom: pixels * levels[state.mip].width / levels[0].width});
  const mip = Math.max(state.mip, report.tiles.findIndex((tiles) => !tiles.includes(false)));
  return choose({zoom: fittingZoom(), centerX: 0.5, centerY: 0.5, mip});
}

function start() {
  document.title = `${report.name}: Weft beside BCn`;
  $("name").textContent = report.name;
  $("facts").textContent = `${levels[0].width}×${levels[0].height} · ${report.maps.length} maps · ${allChannels.length} channels`;
  $("ramp").style.background = `linear-gradient(to right, ${HEAT.map((color) => `rgb(${color})`)})`;
  offer("map", report.maps.map(({name}, m) => [m, name]));
  offer("mip", levels.map(({width, height}, m) => [m, `${m}: ${width}×${height}`]));
  offer("range", [4, 8, 16, 32, 64, 128].map((range) => [range, `${range}`]));
  for (const side of ["left", "right"]) offer(side, table(report.rows.length + 1, (codec) => [codec, codecName(codec)]));
  for (const button of $("views").children) button.addEventListener("click", () => chooseView(button.dataset.view));
  for (const button of $("zooms").children) {
    button.addEventListener("click", () => chooseZoom(Number(button.dataset.zoom)));
  }
  listenToPointer();
  showVerdicts();
  sizePicture();
  // Near enough to judge texels, and a whole number of pixels for each.
  const filling = Math.max(picture.width / levels[0].width, picture.height / levels[0].height);
  state.zoom = Math.max(Math.round(2 * devicePixelRatio), Math.ceil(filling));
  state.map = Math.max(0, report.maps.findIndex(({channels}) => channels[0].role === "color"));
  choose({});
}

start();
