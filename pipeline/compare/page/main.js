// Keeps every part of the page in step with the state.
const CHOICES = ["view", "map", "mip", "range", "left", "right"];
const PLACE = ["zoom", "centerX", "centerY", "stage"];

// Each part is shown again when one of its keys of the state changes.
const PARTS = [
  [showControls, [...CHOICES, "marked"]],
  [showClassLegend, ["mip", "classes"]],
  [showVerdicts, ["mip"]],
  [showPlot, ["mip", "map", "right", "stage"]],
  [showTables, ["mip"]],
  [drawPicture, [...CHOICES, ...PLACE, "wipe", "lightX", "lightY", "classes"]],
  [drawMarks, [...CHOICES, ...PLACE, "marked"]],
  [drawOverview, [...CHOICES, ...PLACE, "marked"]],
  [showProbe, [...CHOICES, ...PLACE, "probe", "classes"]],
  [showWorstRegions, CHOICES],
];

let shown = {};
let rendering = false;

// One scene at a time, so that a slow one cannot be drawn over a later one.
async function render() {
  const differs = (scene) => (key) => scene[key] !== shown[key];
  rendering = true;
  document.body.setAttribute("aria-busy", true);
  try {
    while (Object.keys(state).some(differs(state))) {
      await new Promise(requestAnimationFrame);
      const scene = {...state};
      for (const [show, keys] of PARTS) {
        if (keys.some(differs(scene))) await show(scene);
      }
      shown = scene;
    }
  } catch (error) {
    $("fault").hidden = false;
    $("fault").textContent = `The pictures cannot be shown. They need a browser of 2023 or later, and the whole file. (${error})`;
    throw error;
  } finally {
    rendering = false;
    document.body.setAttribute("aria-busy", false);
  }
}

function move(change) {
  Object.assign(state, change);
  for (const share of ["wipe", "centerX", "centerY"]) state[share] = clamp(state[share], 0, 1);
  if (!rendering) render();
}

function start() {
  document.title = `${report.name}: Weft beside BCn`;
  $("name").textContent = report.name;
  $("facts").textContent = `${sizeText(levels[0])} · ${countText(report.maps.length, "map")} · ${countText(allChannels.length, "channel")}`;
  if (report.unmapped_share > 0) $("facts").append(` · ${Math.round(100 * report.unmapped_share)}% is unmapped, and not scored`);
  makeControls();
  showGlossary();
  listenToPointers();
  listenToKeys();
  // The picture's size is known once what lies around it is there.
  showControls(state);
  showVerdicts(state);
  showHolding(0, holdings.preview_mip, false);
  sizePicture();
  move(openingView());
  new ResizeObserver(([{contentRect}]) => move({stage: sizeText(contentRect)})).observe($("stage"));
}

start();
