import { byId, fill, list, setAttr, setText } from "./dom.js";
import * as f from "./format.js";

const pageRows = 50;
const stateTones = { retrying: "warn", permanent: "bad", dismissed: "violet" };
const view = { cause: "", offset: 0, dismissed: false };
const words = (name) => name.replaceAll("_", " ");

export function deadQuery() {
  const query = { offset: view.offset, limit: pageRows, dismissed: view.dismissed };
  return view.cause ? { ...query, classes: [view.cause] } : query;
}

// watchDeadControls has refresh called whenever the reader asks for other letters.
export function watchDeadControls(refresh) {
  const show = (change) => {
    Object.assign(view, change);
    refresh();
  };
  byId("causes").addEventListener("click", ({ target }) => {
    const cause = target.closest("button")?.dataset.key;
    if (cause) show({ cause: cause === view.cause ? "" : cause, offset: 0 });
  });
  byId("with-dismissed").addEventListener("change", ({ target }) => show({ dismissed: target.checked, offset: 0 }));
  byId("earlier").addEventListener("click", () => show({ offset: Math.max(0, view.offset - pageRows) }));
  byId("later").addEventListener("click", () => show({ offset: view.offset + pageRows }));
}

export function drawDead(page) {
  const rows = page.rows ?? [];
  // What was being looked at has been mended meanwhile: the next reading shows the rest.
  if (!rows.length && (view.offset || view.cause)) {
    Object.assign(view, view.offset ? { offset: 0 } : { cause: "" });
    return;
  }
  const range = `${f.int(view.offset + 1)} – ${f.int(view.offset + rows.length)} of ${f.int(page.total)}`;
  fill(byId("tab-dead"), {
    total: page.letters ? f.count(page.letters, "dead letter") : "No dead letters",
    about: page.letters ? ["Open a row for what each node said. Once the cause is mended, run “basalt dead retry -all”.", "dim"] : "",
    range,
  });
  list(byId("causes"), "t-cause", page.causes, (button, cause) => {
    setText(button, `${words(cause.class)} · ${f.int(cause.count)}`);
    setAttr(button, "aria-pressed", String(cause.class === view.cause));
  }, (cause) => cause.class);
  list(byId("letters"), "t-letter", rows, (node, row, i) => drawLetter(node, row, rows[i - 1]), (row) => row.job_id ?? `${row.handler} ${row.heights.from}`);
  byId("pages").hidden = page.total <= pageRows;
  byId("earlier").disabled = view.offset === 0;
  byId("later").disabled = view.offset + rows.length >= page.total;
}

// Rows come grouped by cause, so advice stands once, above the first that it is for.
function drawLetter(node, row, above) {
  const of = row.job_id ? words(row.job_kind) : row.handler;
  const isNews = row.class !== above?.class || row.advice !== above?.advice;
  node.querySelector(".advice").hidden = !isNews;
  fill(node, {
    cause: words(row.class),
    advice: row.advice ?? "",
    what: row.job_id ? row.subject || `job ${row.job_id}` : f.heights(row.heights.from, row.heights.to),
    of,
    state: [row.state, stateTones[row.state]],
    facts: `${of} · ${f.count(row.attempts, "attempt")} · last ${f.minute(row.last_at)} UTC`,
  });
  const said = row.replies?.length ? row.replies.map((reply) => `${reply.endpoint}: ${reply.message}`) : [row.reason];
  list(node.querySelector(".replies"), "t-text", said, setText);
}

export const drawDeadFailure = (why) => fill(byId("tab-dead"), { about: [`Cannot read the dead letters; still trying. ${why}`, "bad"] });
