import { drawData, drawSnapshots } from "./data.js";
import { byId, fill, list, setText, setTone } from "./dom.js";
import { drawEndpoints } from "./endpoints.js";
import * as f from "./format.js";
import { drawOverview } from "./overview.js";

const stateTones = { backfilling: "accent", following: "good", syncing: "good", done: "good", waiting: "bad", benchmarking: "violet" };
const links = [...document.querySelectorAll("nav a")];
let answeredAt = null;

function showTab() {
  const current = links.find((link) => link.hash === location.hash && !link.hidden) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    byId(`tab-${link.hash.slice(1)}`).hidden = link !== current;
  }
  const frame = document.querySelector("iframe");
  if (current.hash === "#graphql" && !frame.src) frame.src = "graphiql";
}

function drawState(s) {
  answeredAt = Date.now();
  document.title = [s.chain.id, s.state, "Basalt"].filter(Boolean).join(" · ");
  document.body.classList.remove("stale");
  byId("stale").hidden = true;
  fill(document.body, {
    chain: s.chain.id,
    state: [s.state, stateTones[s.state] ?? "warn"],
    process: `Basalt ${s.process.version} on ${s.process.host} · up ${f.duration(f.secondsBetween(s.process.started_at, s.at))} · ${f.bytes(s.process.memory_bytes)} of memory`,
  });
  const alerts = [...(s.unready ?? []).map((reason) => [`Not ready: ${reason}`, "bad"]), ...(s.warnings ?? []).map((text) => [text, "warn"])];
  list(byId("alerts"), "t-alert", alerts, (node, [text, tone]) => (setText(node, text), setTone(node, tone)));
  drawOverview(s);
  drawEndpoints(s);
  links.at(-1).hidden = !s.graphql;
  showTab();
}

function drawStale() {
  const age = answeredAt ? ` What is shown is ${f.duration((Date.now() - answeredAt) / 1000)} old.` : "";
  document.body.classList.add("stale");
  fill(document.body, { state: ["no answer", "bad"] });
  setText(byId("stale"), `Basalt does not answer; still trying.${age}`);
  byId("stale").hidden = false;
}

// poll never has two requests open, and rests while what it draws cannot be seen.
async function poll(path, everyMs, { wanted = () => true, draw, failed = () => {} }) {
  for (;;) {
    const asking = !document.hidden && wanted();
    if (asking) {
      const read = fetch(path, { signal: AbortSignal.timeout(10000) }).then((reply) => (reply.ok ? reply.json() : Promise.reject(reply)));
      await read.then(draw, failed).catch(reportError);
    }
    await new Promise((resolve) => setTimeout(resolve, asking ? everyMs : 100));
  }
}

addEventListener("hashchange", showTab);
showTab();
poll("page/state", 1000, { draw: drawState, failed: drawStale });
poll("page/snapshots", 3000, { wanted: () => !byId("tab-overview").hidden, draw: drawSnapshots });
poll("api/monitor/data", 5000, { wanted: () => !byId("tab-data").hidden, draw: drawData });
