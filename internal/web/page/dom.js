// Updates in place, so that selections, tooltips and scroll positions survive a
// refresh. Whatever comes from the server is only ever set as text.

export const byId = (id) => document.getElementById(id);
export const field = (root, name) => root.querySelector(`[data-f="${name}"]`);

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setAttr(node, name, value) {
  if (node.getAttribute(name) !== value) node.setAttribute(name, value);
}

export const setTone = (node, tone) => setAttr(node, "data-tone", tone);

// fill sets each [data-f] element to a text, or to [text, tone].
export function fill(root, texts) {
  for (const [name, value] of Object.entries(texts)) {
    const [text, tone] = Array.isArray(value) ? value : [value];
    const node = field(root, name);
    setText(node, text);
    if (tone) setTone(node, tone);
  }
}

// list gives parent one copy of a template for each item, keeping the element that an item's key had.
export function list(parent, template, items, update, keyOf = (_, index) => index) {
  const unused = new Map([...parent.children].map((node) => [node.dataset.key, node]));
  (items ?? []).forEach((item, index) => {
    const key = String(keyOf(item, index));
    const node = unused.get(key) ?? byId(template).content.firstElementChild.cloneNode(true);
    unused.delete(key);
    setAttr(node, "data-key", key);
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
    update(node, item, index);
  });
  for (const node of unused.values()) node.remove();
}

// thin averages neighbours down to about 60 points, since a card has no room for more.
function thin(series) {
  const step = Math.ceil(series.length / 60);
  const means = [];
  for (let end = series.length; end >= step; end -= step) means.unshift(series.slice(end - step, end).reduce((a, b) => a + b) / step);
  return means;
}

export function spark(root, series) {
  const values = series?.length > 1 ? thin(series) : [];
  const top = Math.max(...values) || 1;
  const points = values.map((v, i) => `${((100 * i) / (values.length - 1)).toFixed(1)},${(29 - (27 * v) / top).toFixed(1)}`).join(" ");
  setAttr(root.querySelector("polyline"), "points", points);
  setAttr(root.querySelector("polygon"), "points", points && `0,30 ${points} 100,30`);
}

export function cards(parent, items) {
  const update = (node, { label, value, note = "", series, tone = "accent", link }) => {
    if (link) setAttr(node, "href", link);
    fill(node, { label, value, note });
    setTone(node, tone);
    spark(node, series);
  };
  list(parent, "t-card", items, update, (card) => card.label);
}
