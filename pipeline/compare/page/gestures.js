// What the mouse, fingers and keys do to the picture.
const MIDDLE = {x: 0.5, y: 0.5};
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

// In shares of the element.
function pointerAt({clientX, clientY}, over = picture) {
  const box = over.getBoundingClientRect();
  return {x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height};
}

// From shares of the picture to shares of the material.
function placeUnder(at) {
  const place = placement(state, 0);
  return {
    x: (at.x * picture.width - place.x) / place.across / levels[0].width,
    y: (at.y * picture.height - place.y) / place.down / levels[0].height,
  };
}

// Zooms by `factor`, and pans so that what lay at `from` lies at `to`.
function carry(from, to, factor = 1) {
  const least = Math.min(state.zoom, Math.min(1, fittingZoom()) / 2);
  const zoom = clamp(state.zoom * factor, least, Math.max(state.zoom, 64 * devicePixelRatio, 2 * fittingZoom()));
  const shift = (axis, side) => ((from[axis] - 0.5) / state.zoom - (to[axis] - 0.5) / zoom) * picture[side] / levels[0][side];
  move({centerX: state.centerX + shift("x", "width"), centerY: state.centerY + shift("y", "height"), zoom});
}

const zoomBy = (factor) => carry(MIDDLE, MIDDLE, factor);

// `pixels` is for each texel, or 0 to see them all.
function zoomTo(pixels) {
  if (pixels > 0) move({zoom: pixels * levels[state.mip].width / levels[0].width});
  else move({zoom: fittingZoom(), centerX: 0.5, centerY: 0.5});
}

// Keeps all of it on the stage.
function moveLight({x, y}) {
  const inside = (share, side) => clamp(share, 16 / side, 1 - 16 / side);
  move({lightX: inside(x, picture.clientWidth), lightY: inside(y, picture.clientHeight)});
}

function goToOverviewPlace(event) {
  const {x, y} = pointerAt(event, overview);
  move({centerX: x, centerY: y});
}

// What one pointer does, by the id of what it went down on.
const DRAGS = {
  picture: (event, last) => carry(pointerAt(last), pointerAt(event)),
  wipe: (event) => move({wipe: pointerAt(event).x}),
  light: (event) => moveLight(pointerAt(event)),
  overview: goToOverviewPlace,
};

function pinch(event, last, other) {
  const middle = (finger) => pointerAt({clientX: (finger.clientX + other.clientX) / 2, clientY: (finger.clientY + other.clientY) / 2});
  const spread = (finger) => Math.max(1, Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY));
  carry(middle(last), middle(event), spread(event) / spread(last));
}

// Two fingers pinch whatever they land on, since the wipe and the light are in the middle.
function listenToPointers() {
  const stage = $("stage");
  const pointers = new Map();
  const probe = (event) => [picture, $("wipe")].includes(event.target) && move({probe: placeUnder(pointerAt(event))});
  stage.addEventListener("pointerdown", (event) => {
    const target = event.target.closest("[id]");
    if (event.button !== 0 || !(target.id in DRAGS)) return;
    target.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, {drag: DRAGS[target.id], last: event});
    if (pointers.size === 1) probe(event);
    else pointers.forEach((pointer) => (pointer.drag = DRAGS.picture));
  });
  stage.addEventListener("pointermove", (event) => {
    const pointer = pointers.get(event.pointerId);
    if (!pointer) return probe(event);
    const other = [...pointers.values()].find((each) => each !== pointer);
    if (other) pinch(event, pointer.last, other.last);
    else pointer.drag(event, pointer.last);
    pointer.last = event;
  });
  for (const end of ["pointerup", "pointercancel"]) stage.addEventListener(end, (event) => pointers.delete(event.pointerId));
  overview.addEventListener("click", goToOverviewPlace);
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad comes as small steps with Control.
    carry(pointerAt(event), pointerAt(event), 2 ** (-pixels / (event.ctrlKey ? 100 : 300)));
  }, {passive: false});
}

// Leaves the browser its own shortcuts, and any key that is not named.
function onKeys(node, arrow, others = {}) {
  node.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in ARROWS || event.key in others)) return;
    event.preventDefault();
    if (event.key in others) others[event.key]();
    else arrow(...ARROWS[event.key].map((step) => step * (event.shiftKey ? 0.1 : 1)));
  });
}

function listenToKeys() {
  const [zoomIn, zoomOut] = [2, 0.5].map((factor) => () => zoomBy(factor));
  const zooms = {"+": zoomIn, "=": zoomIn, "-": zoomOut, "_": zoomOut, "0": () => zoomTo(0), "1": () => zoomTo(1)};
  onKeys(picture, (x, y) => {
    carry({x: 0.5 + 0.1 * x, y: 0.5 + 0.1 * y}, MIDDLE);
    move({probe: placeUnder(MIDDLE)});
  }, zooms);
  onKeys($("wipe"), (x, y) => move({wipe: state.wipe + 0.02 * (x - y)}),
         {...zooms, Home: () => move({wipe: 0}), End: () => move({wipe: 1})});
  onKeys($("light"), (x, y) => moveLight({x: state.lightX + 0.05 * x, y: state.lightY + 0.05 * y}), zooms);
}
