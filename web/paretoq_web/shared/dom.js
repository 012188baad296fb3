// Builds and updates elements. Strings only ever become text nodes, so a user's text cannot become markup.

const present = (children) =>
  children.flat(Infinity).filter((child) => child instanceof Node || typeof child === "number" || child);

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

// Makes `parent` hold `children`, but keeps the nodes that are already there, and with them the keyboard's focus,
// selected text and scroll positions. Nodes are matched by `data-key`, or else by place.
export function update(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  const fallback = focused?.parentElement.closest("[tabindex]");
  reconcile(parent, [...el("div", {}, children).childNodes]);
  if (focused && focused !== document.activeElement) {
    (focused.isConnected ? focused : fallback)?.focus({ preventScroll: true });
  }
}

function reconcile(parent, wanted) {
  const keyOf = (node, at) => `${node.nodeName} ${node.dataset?.key === undefined ? at : `key ${node.dataset.key}`}`;
  const old = new Map([...parent.childNodes].map((node, at) => [keyOf(node, at), node]));
  const nodes = wanted.map((node, at) => {
    const match = old.get(keyOf(node, at));
    old.delete(keyOf(node, at));
    return match ? patch(match, node) : node;
  });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  nodes.forEach((node, at) => {
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
  });
}

function patch(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  node.onclick = model.onclick;
  reconcile(node, [...model.childNodes]);
  return node;
}

export const card = (title, ...children) =>
  el("section", { class: "card", "aria-label": title }, el("h2", {}, title), children);

export const hint = (...children) => el("p", { class: "hint" }, children);

export const tile = (label, value, remark) =>
  el("div", { class: "tile" }, el("dt", {}, label), el("dd", {}, el("strong", {}, value), el("small", {}, remark)));

export const tiles = (...children) => el("dl", { class: "tiles" }, children);

export const pairs = (entries) =>
  el("dl", { class: "pairs" }, entries.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

// A table that scrolls sideways by itself, so that the page never has to.
export function grid(label, headers, rows) {
  const head = headers.map((header) => (header instanceof Node ? header : el("th", { scope: "col" }, header)));
  const table = el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows));
  return el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, table);
}

export const numberHeader = (label) => el("th", { scope: "col", class: "number" }, label);
export const numberCell = (...children) => el("td", { class: "number" }, children);
