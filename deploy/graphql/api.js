import { createRequire } from "node:module";
import { withFreeNames } from "./names.js";

const require = createRequire(import.meta.url);
const { postgraphile, makePluginHook } = require("postgraphile");
const { MutationPlugin } = require("graphile-build");
const { makeJSONPgSmartTagsPlugin } = require("graphile-utils");
const filters = require("postgraphile-plugin-connection-filter");
const aggregates = require("@graphile/pg-aggregates").default;

// GraphiQL would load its logo and a formatter from other hosts. It has a formatter of its own too.
const blankImage = `data:image/svg+xml;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg"/>')}`;
const offline = {
  "postgraphile:graphiql:html": (html) =>
    html.replace(/https:\/\/www\.graphile\.org\/images\/[\w.-]+/g, blankImage).replace(/<script[^>]* src="https:[^>]*><\/script>/g, ""),
};

// buildApi returns a request handler once its schema is built.
export const buildApi = (pool, schemas) => withFreeNames(pool, (tags) => build(pool, schemas, tags));

// The options that shape the schema are lava-indexer's, so its clients' queries keep working.
async function build(pool, schemas, tags) {
  pool.removeAllListeners("error").removeAllListeners("connect"); // each build adds its own
  const api = postgraphile(pool, schemas, {
    appendPlugins: [filters, aggregates, makeJSONPgSmartTagsPlugin(tags)],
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
