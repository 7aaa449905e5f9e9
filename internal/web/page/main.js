import { drawData, drawDataFailure, drawSnapshots } from "./data.js";
import { deadQuery, drawDead, drawDeadFailure, watchDeadControls } from "./dead.js";
import { byId, fill, list, setText, setTone } from "./dom.js";
import { drawEndpoints } from "./endpoints.js";
import * as f from "./format.js";
import { graphqlProbe, showGraphQL } from "./graphql.js";
import { backfillOf, drawOverview } from "./overview.js";
import { poll } from "./poll.js";
import { setDates } from "./timeline.js";

const stateTones = { backfilling: "accent", following: "good", syncing: "good", done: "good", waiting: "bad", stalled: "bad", benchmarking: "violet" };
const links = [...document.querySelectorAll("nav a")];
const showing = (tab) => () => !byId(`tab-${tab}`).hidden;
let last = null; // the last state that came
let answeredAt = null;

function showTab() {
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    byId(`tab-${link.hash.slice(1)}`).hidden = link !== current;
  }
}

const setTitle = (...parts) => (document.title = [...parts, last?.chain.id, "Basalt"].filter(Boolean).join(" · "));

function drawState(s) {
  last = s;
  answeredAt = Date.now();
  const unwell = s.problems.some((problem) => problem.severity !== "warning");
  const backfill = s.shown === "backfilling" && backfillOf(s);
  setTitle(`${unwell ? "▲ " : ""}${s.shown}${backfill ? ` ${f.percent(backfill.percent)}` : ""}`);
  document.body.classList.remove("stale");
  byId("stale").hidden = true;
  const tone = stateTones[s.shown] ?? "warn";
  const open = s.dead.retrying + s.dead.permanent;
  fill(document.body, {
    chain: s.chain.id,
    state: [s.shown, unwell && tone !== "bad" ? "warn" : tone],
    openLetters: open ? f.short(open) : "",
    process: `Basalt ${s.process.version} on ${s.process.host} · up ${f.duration(f.secondsBetween(s.process.started_at, s.at))} · ${f.bytes(s.process.memory_bytes)} of memory`,
  });
  drawProblems(s.problems, s.at);
  drawOverview(s);
  drawEndpoints(s);
  if (!s.graphql) showGraphQL("off");
}

// Warnings stand below the overview's figures, since a few of them would fill a phone's screen on every tab.
function drawProblems(problems, now) {
  const draw = (id, some) => list(byId(id), "t-alert", some, (node, problem) => drawProblem(node, problem, now), (problem) => `${problem.kind} ${problem.subject}`);
  draw("alerts", problems.filter((problem) => problem.severity !== "warning"));
  draw("warnings", problems.filter((problem) => problem.severity === "warning"));
}

function drawProblem(node, problem, now) {
  const isLetters = problem.kind === "dead_letters";
  setTone(node, problem.severity === "warning" ? "warn" : "bad");
  fill(node, {
    text: (problem.severity === "outage" ? "Not ready: " : "") + problem.text,
    advice: isLetters ? "" : (problem.advice ?? ""),
    since: `for ${f.duration(f.secondsBetween(problem.since, now))}`,
  });
  node.querySelector("a").hidden = !isLetters;
}

// What was wrong when Basalt last answered may no longer be, so only the silence is shown.
function drawStale() {
  const age = answeredAt ? ` What is shown is ${f.duration((Date.now() - answeredAt) / 1000)} old.` : "";
  setTitle("✕ no answer");
  document.body.classList.add("stale");
  fill(document.body, { state: ["no answer", "bad"], openLetters: "" });
  drawProblems([]);
  setText(byId("stale"), `Basalt does not answer; still trying.${age}`);
  byId("stale").hidden = false;
}

addEventListener("hashchange", showTab);
showTab();
poll("page/state", 1000, { inBackground: true, draw: drawState, failed: drawStale });
poll("page/dates", 5000, { wanted: showing("overview"), draw: setDates });
poll("page/snapshots", 3000, { wanted: showing("overview"), draw: drawSnapshots });
poll("api/monitor/data", 5000, { wanted: showing("data"), draw: drawData, failed: drawDataFailure });
watchDeadControls(poll("api/monitor/dead-letters", 3000, { wanted: showing("dead"), body: deadQuery, draw: drawDead, failed: drawDeadFailure }));
poll("graphql", 3000, {
  wanted: () => last?.graphql && showing("graphql")(),
  body: () => graphqlProbe,
  draw: () => showGraphQL("ready"),
  failed: (why) => showGraphQL("away", why),
});
