// Small helpers. Names come from files, so they only ever become text nodes.
const $ = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const table = (length, entry) => Array.from({length}, (_, i) => entry(i));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

// An attribute that is a function listens to the event of its name.
const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS($("plot").namespaceURI, tag), attributes, children);

// The keyboard's focus passes to the new child that has the same id.
function refill(parent, children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement.id : "";
  parent.replaceChildren(...children);
  $(focused)?.focus({preventScroll: true});
}

// Lays an element over a box of the picture's pixels.
function cover(node, {x, y, width, height}) {
  const pixels = (value) => `${value / devicePixelRatio}px`;
  Object.assign(node.style, {left: pixels(x), top: pixels(y), width: pixels(width), height: pixels(height)});
  return node;
}
