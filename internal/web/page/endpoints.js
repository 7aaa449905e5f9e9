import { byId, cards, fill, list, setTone, spark } from "./dom.js";
import * as f from "./format.js";

const healthTones = { healthy: "good", degraded: "warn", cooling: "warn", down: "bad", probing: "accent", disabled: "dim" };
const kindTones = { rpc: "accent", rest: "warn" };

const heading = (e) => ({ name: e.name, kind: [e.kind, kindTones[e.kind] ?? "violet"], health: [e.health, healthTones[e.health]] });

export function drawEndpoints(s) {
  list(byId("fleet"), "t-fleet", s.endpoints, drawRow, (e) => e.name);
  list(byId("tab-endpoints"), "t-endpoint", s.endpoints, drawPanel, (e) => e.name);
}

function drawRow(node, e) {
  fill(node, { ...heading(e), holds: e.latest ? `${f.short(e.earliest)} – ${f.short(e.latest)}` : "–", rate: f.rate(e.load.requests_per_sec) });
  setTone(node, "accent");
  spark(node, e.history.requests_per_sec);
}

function drawPanel(node, e) {
  const classes = (e.errors_by_class ?? []).map((c) => `${f.int(c.count)} ${c.class.replaceAll("_", " ")}`).join(", ");
  const facts = [
    e.latest && `holds ${f.heights(e.earliest, e.latest)}`,
    `${f.int(100 * e.share)} % of traffic`,
    f.count(e.requests, "request"),
    f.count(e.errors, "error") + (classes && ` (${classes})`),
  ];
  fill(node, { ...heading(e), url: e.url, reason: [e.reason ?? "", healthTones[e.health]], facts: facts.filter(Boolean).join("  ·  ") });
  const limit = e.limit ? `, limit ${e.limit}${e.past_knee ? " (past its knee)" : ""}` : "";
  cards(node.querySelector(".cards"), [
    { label: "Requests/s", value: f.rate(e.load.requests_per_sec), series: e.history.requests_per_sec, tone: "good" },
    { label: "p50", value: f.millis(e.load.p50_ms), series: e.history.p50_ms },
    { label: "p99", value: f.millis(e.load.p99_ms), note: `p95 ${f.millis(e.load.p95_ms)}`, series: e.history.p99_ms, tone: "violet" },
    { label: "In flight", value: f.int(e.load.in_flight), note: `peak ${e.max_in_flight}${limit}`, series: e.history.in_flight, tone: "warn" },
  ]);
}
