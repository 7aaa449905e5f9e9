import { fill, list, setAttr, setText, setTone } from "./dom.js";
import * as f from "./format.js";

// In the order in which they need to be seen: a cell takes the tone of the first that it holds.
const states = [
  ["dead", "dead", "bad"],
  ["in_flight", "in flight", "accent"],
  ["dismissed", "dismissed", "violet"],
  ["missing", "missing", "rule"],
  ["unreachable", "on no node", "warn"],
  ["indexed", "indexed", "good"],
  ["expired", "expired", "expired"],
];

let dates = {}; // of each handler's window
export const setDates = (known) => (dates = known);

function tally(cells) {
  const counts = Object.fromEntries(states.map(([key]) => [key, cells.reduce((sum, cell) => sum + (cell[key] ?? 0), 0)]));
  const heights = cells.length ? cells.at(-1).to - cells[0].from + 1 : 0;
  counts.missing = heights - Object.values(counts).reduce((a, b) => a + b);
  const present = states.filter(([key]) => counts[key] > 0).map(([key, name, tone]) => ({ key, tone, text: `${f.int(counts[key])} ${name}` }));
  return { present, counts, heights };
}

function describeDates({ from, to } = {}) {
  if (from && to) return `${f.day(from)} to ${f.day(to)}`;
  if (to) return `up to ${f.day(to)}`;
  return from ? `from ${f.day(from)}` : "";
}

export function drawHandler(node, handler, { percent, cells }) {
  cells ??= [];
  const eta = handler.eta_ns > 0 ? `${f.duration(handler.eta_ns / 1e9)} left` : "";
  fill(node, { name: handler.name, percent: f.percent(percent), eta: [describeDates(dates[handler.name]), eta].filter(Boolean).join(" · ") });

  const timeline = node.querySelector(".timeline");
  const legend = tally(cells).present.reverse();
  setAttr(timeline, "aria-label", legend.map((entry) => entry.text).join(", "));
  list(timeline, "t-cell", cells, drawCell);
  list(node.querySelector(".legend"), "t-link", legend, drawLegendEntry, (entry) => entry.key);
  timeline.onclick = pickByTap;
  timeline.onkeydown = pickByKey;
  describePicked(timeline);

  const { from, to } = handler.window;
  const marks = cells.length ? [0, 0.25, 0.5, 0.75, 1].map((part) => f.int(from + part * (to - from))) : [];
  list(node.querySelector(".axis"), "t-text", marks, setText);
}

function drawLegendEntry(link, { key, text, tone }) {
  setText(link, text);
  setTone(link, tone);
  if (key === "dead" || key === "dismissed") setAttr(link, "href", "#dead");
}

// A cell fills from the bottom as it is indexed. Its dead heights hang from the top, as deep as
// their share, but never so little that one is missed.
function drawCell(node, cell) {
  const { present, counts, heights } = tally([cell]);
  const share = counts.indexed / (heights - counts.dead - counts.expired) || 0;
  const filled = share === 0 || share === 1 ? 100 * share : 8 + 77 * share;
  setTone(node, present[0].tone);
  setAttr(node, "data-ground", (present.find((entry) => entry.key !== "dead") ?? present[0]).tone);
  setAttr(node, "title", `${f.heights(cell.from, cell.to)}\n${present.map((entry) => entry.text).join("\n")}`);
  node.style.setProperty("--dead", `${((100 * counts.dead) / heights).toFixed(0)}%`);
  node.firstElementChild.style.height = `${filled.toFixed(0)}%`;
}

// A tap or the arrow keys pick a cell, for those who cannot hover.
function pick(timeline, index) {
  timeline.querySelector(".picked")?.classList.remove("picked");
  timeline.children[Math.max(0, Math.min(index, timeline.children.length - 1))]?.classList.add("picked");
  describePicked(timeline);
}

function describePicked(timeline) {
  fill(timeline.parentElement, { picked: timeline.querySelector(".picked")?.title.replace("\n", ": ").replaceAll("\n", ", ") ?? "" });
}

function pickByTap({ currentTarget: timeline, target }) {
  const index = [...timeline.children].indexOf(target.closest(".cell"));
  if (index >= 0) pick(timeline, index);
}

function pickByKey(event) {
  const timeline = event.currentTarget;
  const now = [...timeline.children].indexOf(timeline.querySelector(".picked"));
  const next = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: Infinity }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  pick(timeline, next);
}
