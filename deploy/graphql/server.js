// PostGraphile over Basalt's schemas. docs/api.md lists the settings.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { parse } from "pg-connection-string";
import { buildApi } from "./api.js";
import { catalogVersion, grantReader } from "./reader.js";

// PostGraphile 4 uses node-postgres in a way that version 9 will drop. Both are pinned.
process.noDeprecation = true;

const env = process.env;
const schemas = (env.GRAPHQL_SCHEMAS || `${env.DB_SCHEMA || "app"},signals`).split(",").map((name) => name.trim());
const role = env.GRAPHQL_ROLE || "basalt_reader";
const host = env.GRAPHQL_HOST || "127.0.0.1";
const port = Number(env.GRAPHQL_PORT || 5000);
const checkEveryMs = 3000;

// Without DATABASE_URL, node-postgres reads PGHOST, PGUSER and the like.
// The URL is parsed here, so that its own options cannot replace the reader's.
const address = env.DATABASE_URL ? parse(env.DATABASE_URL, { useLibpqCompat: true }) : {};
const database = { ...address, application_name: "basalt-graphql", connectionTimeoutMillis: 10000 };
const owner = openPool({ max: 1 });
const reader = openPool({
  max: 4,
  options: `-c role=${role.replace(/[\\ ]/g, "\\$&")} -c default_transaction_read_only=on -c statement_timeout=30s -c timezone=UTC`,
});

function openPool(settings) {
  const pool = new pg.Pool({ ...database, ...settings });
  pool.on("error", (err) => console.error(`lost a database connection: ${err.message}`));
  return pool;
}

let api = null;
let servedVersion = null;
let lastProblem = "starting";

// Basalt creates tables as it runs, so the API is rebuilt when the catalogue changes.
async function refresh() {
  await grantReader(owner, schemas, role);
  const version = await catalogVersion(owner, schemas);
  if (version === servedVersion) return;
  const { rows } = await owner.query("SELECT nspname FROM pg_namespace WHERE nspname = ANY($1)", [schemas]);
  const present = schemas.filter((name) => rows.some((row) => row.nspname === name));
  if (present.length === 0) throw new Error(`the database has no schema ${schemas.join(" or ")} yet; start Basalt on it`);
  const previous = api;
  api = await buildApi(reader, present);
  servedVersion = version;
  await previous?.release();
  console.error(`serving ${present.join(", ")} as ${role}`);
}

const server = createServer((request, response) => {
  if (api) return api(request, response);
  response.writeHead(503, { "Content-Type": "application/json" });
  response.end(JSON.stringify({ errors: [{ message: "GraphQL is not ready; its log says why." }] }));
});
// A build blocks the process for seconds. The default 5 s could then close a connection with a request waiting on it.
server.keepAliveTimeout = 120_000;
server.on("error", (err) => {
  console.error(`cannot listen on ${host}:${port}: ${err.message}. Set GRAPHQL_PORT to a free port.`);
  process.exit(1);
});
server.listen(port, host, () => {
  const url = `http://${host}:${server.address().port}`;
  console.error(`listening on ${url}; Basalt proxies it with GRAPHQL_ENABLED=true GRAPHQL_UPSTREAM=${url}`);
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));

for (;;) {
  try {
    await refresh();
    lastProblem = null;
  } catch (err) {
    const problem = err.message || err.code;
    if (problem !== lastProblem) console.error(`cannot build the API, still trying: ${problem}`);
    lastProblem = problem;
  }
  await sleep(checkEveryMs);
}
