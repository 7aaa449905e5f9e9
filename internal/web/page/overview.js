import { byId, cards, fill, list } from "./dom.js";
import * as f from "./format.js";
import { drawHandler } from "./timeline.js";

export function drawOverview(s) {
  fill(byId("tab-overview"), { limit: s.limit });
  cards(byId("cards"), [...(s.process.blocks ? blockCards(s) : []), ...(s.process.wallets ? walletCards(s.wallets) : []), ...commonCards(s)]);
  list(byId("handlers"), "t-handler", s.handlers, (node, h, i) => drawHandler(node, h, s.timelines[i]), (h) => h.name);
  byId("runs-panel").hidden = !s.runs?.length;
  list(byId("runs"), "t-run", s.runs?.slice(0, 5), drawRun, (run) => run.id);
}

// The newest heights are missing for a moment even when all is well.
const tipHeights = 8;

// backfillOf sums up the handler that is furthest behind, or gives null if no history is left to fetch.
export function backfillOf({ state, handlers, timelines, chain }) {
  const missing = (h) => h.window.to - h.window.from + 1 - h.indexed - (h.expired ?? 0) - h.dead - h.dismissed - h.unreachable;
  const left = Math.max(0, ...handlers.map(missing));
  if (!timelines || left === 0 || (state !== "backfilling" && left <= chain.lag + tipHeights)) return null;
  return { left, percent: Math.min(...timelines.map((t) => t.percent)), seconds: Math.max(...handlers.map((h) => h.eta_ns)) / 1e9 };
}

const until = (end, seconds) => (seconds < 86400 ? `until ${f.minute(end).slice(11)} UTC` : `until ${f.day(end)}`);

function backfillCards({ percent, left, seconds }, { at, state }) {
  const unknown = { value: "–", note: state === "backfilling" ? "measuring the pace" : state };
  const known = seconds > 0 && { value: f.duration(seconds), note: until(Date.parse(at) + 1000 * seconds, seconds) };
  return [{ label: "Indexed", value: f.percent(percent), note: `${f.count(left, "height")} to go` }, { label: "Time left", ...(known || unknown) }];
}

function blockCards(s) {
  const { at, chain, rates, workers } = s;
  const backfill = backfillOf(s);
  const age = chain.tip_time ? `${f.duration(f.secondsBetween(chain.tip_time, at))} old` : "";
  const tip = { label: "Tip", value: f.height(chain.tip), note: backfill && chain.lag ? `${age}, lag ${f.int(chain.lag)}` : age };
  const lag = { label: "Lag", value: f.int(chain.lag), note: chain.end ? `blocks below ${f.int(chain.end)}` : "blocks behind the tip" };
  return [
    ...(backfill ? [...backfillCards(backfill, s), tip] : [tip, lag]),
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
    { label: "Dead letters", link: "#dead", value: f.int(open), note: open ? `${f.int(dead.permanent)} permanent` : "none open", tone: open ? "bad" : "good" },
    database.error
      ? { label: "Database", value: "away", tone: "bad" }
      : { label: "Database", value: f.bytes(database.size_bytes), note: lifetime.runs ? `${f.short(lifetime.rows)} rows written` : "" },
  ];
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
