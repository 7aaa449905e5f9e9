import { byId, fill, list, setAttr, setText, setTone } from "./dom.js";
import * as f from "./format.js";

const slotTones = { ok: "good", failed: "bad", running: "accent", missing: "dim" };
const dayMs = 86400e3;

export function drawSnapshots(snapshotters) {
  byId("snapshots-panel").hidden = !snapshotters?.length;
  list(byId("snapshots"), "t-snapshotter", snapshotters, drawSnapshotter, (s) => s.name);
}

function drawSnapshotter(node, { name, slots }) {
  slots ??= [];
  const told = slots.findLast((slot) => slot.state === "failed") ?? slots.findLast((slot) => slot.reason);
  fill(node, {
    name,
    count: slots.length ? `${slots.filter((slot) => slot.state === "ok").length} of ${slots.length}` : "no date is due yet",
    why: told ? [`${told.date}: ${told.reason}`, told.state === "failed" ? "bad" : "dim"] : "",
  });
  list(node.querySelector(".slots"), "t-slot", slots, (dot, slot) => {
    const words = [`${slot.date} ${slot.state}`, slot.height && `block ${f.int(slot.height)}`, slot.reason].filter(Boolean).join("\n");
    setTone(dot, slot.state === "ok" && slot.reason ? "warn" : slotTones[slot.state]);
    setAttr(dot, "title", words);
    setAttr(dot, "aria-label", words);
  }, (slot) => slot.date);
}

export function drawDataFailure(why) {
  setText(byId("data-failure"), `Cannot read the figures; still trying. ${why}`);
  byId("data-failure").hidden = false;
}

export function drawData(data) {
  byId("data-failure").hidden = true;
  byId("days-panel").hidden = byId("tops").hidden = !data.days?.length;
  if (data.days?.length) drawDays(data.days);
  drawUsage(byId("providers"), data.top_providers ?? []);
  drawUsage(byId("chains"), data.top_chains ?? []);
  list(byId("tables"), "t-table", data.tables, (node, t) => {
    fill(node, { name: t.name, rows: (t.estimated ? "≈ " : "") + f.int(t.rows), size: f.bytes(t.bytes) });
  }, (t) => t.name);
}

// Days without payments keep their place, over a month at least.
function drawDays(days) {
  const known = new Map(days.map((day) => [day.date, day]));
  const last = Date.parse(days.at(-1).date);
  const all = [];
  for (let at = Math.min(Date.parse(days[0].date), last - 29 * dayMs); at <= last; at += dayMs) {
    all.push(known.get(f.day(at)) ?? { date: f.day(at), cu: 0, relays: 0 });
  }
  const peak = Math.max(...days.map((day) => day.cu), 1);
  fill(byId("days-panel"), { peak: `peak ${f.short(peak)}`, firstDay: all[0].date, lastDay: all.at(-1).date });
  list(byId("days"), "t-cell", all, (node, day) => {
    setAttr(node, "title", `${day.date}\n${f.int(day.cu)} CU\n${f.int(day.relays)} relays`);
    node.firstElementChild.style.height = `${(100 * Math.max(day.cu, 0)) / peak}%`;
  }, (day) => day.date);
}

function drawUsage(parent, ranking) {
  list(parent, "t-usage", ranking.slice(0, 10), (node, usage) => {
    fill(node, { name: usage.name, cu: f.short(usage.cu) });
    node.querySelector("i").style.width = `${(100 * usage.cu) / (ranking[0].cu || 1)}%`;
  }, (usage) => usage.name);
}
