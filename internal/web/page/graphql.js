import { byId, fill } from "./dom.js";

const frame = document.querySelector("iframe");

export const graphqlProbe = { query: "{ __typename }" };

// showGraphQL shows one of "off", "away" and "ready". A frame that has loaded is kept, with its query.
export function showGraphQL(state, why = "") {
  for (const part of ["off", "away", "ready"]) byId(`graphql-${part}`).hidden = part !== state;
  fill(byId("graphql-away"), { why });
  const loaded = frame.contentWindow?.POSTGRAPHILE_CONFIG;
  if (state === "ready" && !loaded && !frame.dataset.loading) {
    frame.dataset.loading = "yes";
    frame.src = "graphiql";
  }
}

// GraphiQL's editors keep Tab for indenting, which leaves a keyboard no way out.
function freeKeyboard(event) {
  if (frame.contentDocument.querySelector(".CodeMirror-hints")) return; // both keys belong to the list of completions
  if (event.key === "Tab" || event.key === "Escape") event.stopPropagation();
  if (event.key === "Escape") document.querySelector("nav a[href='#graphql']").focus();
}

frame.addEventListener("load", () => {
  delete frame.dataset.loading;
  if (frame.contentDocument) frame.contentWindow.addEventListener("keydown", freeKeyboard, true);
});
