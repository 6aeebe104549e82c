// Builds elements. Strings become text nodes and never markup, so a feed's text stays text.

export const byId = (id) => document.getElementById(id);

export function el(tag, properties, ...children) {
  return filled(document.createElement(tag), properties, children);
}

export function svg(tag, properties, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

function filled(node, properties, children) {
  const given = typeof properties === "string" ? { class: properties } : properties;
  for (const [name, value] of Object.entries(given ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const drawnFrom = new WeakMap();

// Redraws only when `facts` have changed: a button rebuilt under a finger loses its tap.
export function draw(node, facts, build) {
  const text = JSON.stringify(facts);
  if (drawnFrom.get(node) === text) return;
  drawnFrom.set(node, text);
  node.replaceChildren(...present([build()]));
}

// Keeps one child for each key, in order, and leaves alone those that stay.
export function drawEach(node, items, keyOf, make, update) {
  const existing = new Map([...node.children].map((child) => [child.dataset.key, child]));
  const keys = new Set(items.map(keyOf));
  for (const [key, child] of existing) if (!keys.has(key)) child.remove();
  items.forEach((item, at) => {
    const child = existing.get(keyOf(item)) ?? make(item);
    child.dataset.key = keyOf(item);
    if (node.children[at] !== child) node.insertBefore(child, node.children[at] ?? null);
    update(child, item);
  });
}
