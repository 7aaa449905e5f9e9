import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { postgraphile, makePluginHook } = require("postgraphile");
const { MutationPlugin } = require("graphile-build");
const filters = require("postgraphile-plugin-connection-filter");
const aggregates = require("@graphile/pg-aggregates").default;

// GraphiQL would load its logo and a formatter from other hosts. It has a formatter of its own too.
const blankImage = `data:image/svg+xml;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg"/>')}`;
const offline = {
  "postgraphile:graphiql:html": (html) =>
    html.replace(/https:\/\/www\.graphile\.org\/images\/[\w.-]+/g, blankImage).replace(/<script[^>]* src="https:[^>]*><\/script>/g, ""),
};

// buildApi returns a request handler once its schema is built. The options that
// shape the schema are lava-indexer's, so its clients' queries keep working.
export async function buildApi(pool, schemas) {
  const api = postgraphile(pool, schemas, {
    appendPlugins: [filters, aggregates],
    dynamicJson: true,
    setofFunctionsContainNulls: false,
    ignoreRBAC: false,
    legacyRelations: "omit",

    // Without the plugin there is no Mutation type, even for volatile functions.
    disableDefaultMutations: true,
    skipPlugins: [MutationPlugin],

    graphiql: true,
    enhanceGraphiql: true,
    pluginHook: makePluginHook([offline]),
    enableCors: true,
    bodySizeLimit: "100kB",
    disableQueryLog: true,
    retryOnInitFail: (err) => Promise.reject(err), // the default ends the process
  });
  await api.getGraphQLSchema().catch((err) => Promise.reject(err.originalError ?? err));
  return api;
}
