import { byId, cards, fill, list, setAttr, setText, setTone } from "./dom.js";
import * as f from "./format.js";

export function drawOverview(s) {
  fill(byId("tab-overview"), { limit: s.limit });
  cards(byId("cards"), [...(s.process.blocks ? blockCards(s) : []), ...(s.process.wallets ? walletCards(s.wallets) : []), ...commonCards(s)]);
  list(byId("handlers"), "t-handler", s.handlers, (node, h, i) => drawHandler(node, h, s.timelines[i]), (h) => h.name);
  byId("runs-panel").hidden = !s.runs;
  list(byId("runs"), "t-run", s.runs?.slice(0, 5), drawRun, (run) => run.id);
}

function blockCards({ at, chain, rates, workers }) {
  const age = chain.tip_time ? `${f.duration(f.secondsBetween(chain.tip_time, at))} old` : "";
  return [
    { label: "Tip", value: f.height(chain.tip), note: age },
    { label: "Lag", value: f.int(chain.lag), note: chain.end ? `blocks below ${f.int(chain.end)}` : "blocks behind the tip" },
    { label: "Blocks/s", value: f.rate(rates.blocks_per_sec), note: `${workers.busy}/${workers.count} workers busy`, series: rates.block_history, tone: "good" },
    { label: "Rows/s", value: f.rate(rates.rows_per_sec), note: `${f.bytes(rates.bytes_per_sec)}/s read`, series: rates.row_history },
  ];
}

function walletCards(w) {
  return [{
    label: "Wallets synced", value: `${f.int(w.synced)} / ${f.int(w.total)}`, series: w.action_history, tone: w.failed ? "bad" : "violet",
    note: w.failed ? `${f.int(w.failed)} failed` : `${f.rate(w.actions_per_sec)} actions/s`,
  }];
}

function commonCards({ dead, database, lifetime }) {
  const open = dead.retrying + dead.permanent;
  return [
    { label: "Dead letters", value: f.int(open), note: open ? `${f.int(dead.permanent)} permanent` : "none open", tone: open ? "bad" : "good" },
    database.error
      ? { label: "Database", value: "away", tone: "bad" }
      : { label: "Database", value: f.bytes(database.size_bytes), note: lifetime.runs ? `${f.short(lifetime.rows)} rows written` : "" },
  ];
}

// In the order in which they need to be seen: a cell takes the tone of the first that it holds.
const states = [
  ["dead", "dead", "bad"],
  ["in_flight", "in flight", "accent"],
  ["dismissed", "dismissed", "violet"],
  ["missing", "missing", "rule"],
  ["unreachable", "on no node", "warn"],
  ["indexed", "indexed", "good"],
];

function tally(cells) {
  const counts = Object.fromEntries(states.map(([key]) => [key, cells.reduce((sum, cell) => sum + (cell[key] ?? 0), 0)]));
  const heights = cells.length ? cells.at(-1).to - cells[0].from + 1 : 0;
  counts.missing = heights - Object.values(counts).reduce((a, b) => a + b);
  const present = states.filter(([key]) => counts[key] > 0).map(([key, name, tone]) => ({ key, tone, text: `${f.int(counts[key])} ${name}` }));
  return { present, indexedShare: counts.indexed / heights };
}

function drawHandler(node, handler, { percent, cells }) {
  const dates = handler.data_from ? `${f.day(handler.data_from)} to ${f.day(handler.data_to)}` : "";
  const eta = handler.eta_ns > 0 ? `${f.duration(handler.eta_ns / 1e9)} left` : "";
  fill(node, { name: handler.name, percent: `${percent === 100 ? 100 : percent.toFixed(2)} %`, eta: [dates, eta].filter(Boolean).join(" · ") });

  const timeline = node.querySelector(".timeline");
  const legend = tally(cells).present.reverse();
  setAttr(timeline, "aria-label", legend.map((entry) => entry.text).join(", "));
  list(timeline, "t-cell", cells, drawCell);
  list(node.querySelector(".legend"), "t-text", legend, (span, { text, tone }) => (setText(span, text), setTone(span, tone)), (entry) => entry.key);

  const { from, to } = handler.window;
  const marks = cells.length ? [0, 0.25, 0.5, 0.75, 1].map((part) => f.int(from + part * (to - from))) : [];
  list(node.querySelector(".axis"), "t-text", marks, setText);
}

// A cell fills from the bottom as it is indexed. It is solid only without a hole, and one dead height takes all of it.
function drawCell(node, cell) {
  const { present, indexedShare } = tally([cell]);
  const solidOrEmpty = indexedShare === 0 || indexedShare === 1;
  const filled = present[0].key === "dead" ? 0 : solidOrEmpty ? 100 * indexedShare : 8 + 77 * indexedShare;
  setTone(node, present[0].tone);
  setAttr(node, "title", `${f.heights(cell.from, cell.to)}\n${present.map((entry) => entry.text).join("\n")}`);
  node.firstElementChild.style.height = `${filled.toFixed(0)}%`;
}

function drawRun(node, run) {
  fill(node, {
    started: f.minute(run.started_at),
    took: f.duration(f.secondsBetween(run.started_at, run.ended_at ?? run.heartbeat)),
    blocks: f.int(run.blocks),
    rows: f.int(run.rows),
    ended: run.end_reason ?? (run.current ? "this process" : "running"),
  });
}
