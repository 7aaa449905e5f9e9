// PostGraphile builds no schema at all if two tables or columns come to one GraphQL name,
// as transfer and transfers do, or node_id and its own nodeId.
import { stripVTControlCharacters } from "node:util";

// Its error suggests a COMMENT for each of the two.
const suggestion = /COMMENT ON (?:TABLE|(?:MATERIALIZED )?VIEW|COLUMN) ("[^"]+"\."[^"]+")(?:\."([^"]+)")?/g;

const newestFirst = `
  SELECT concat_ws('.', n.nspname, c.relname, a.attname) AS path,
         CASE WHEN a.attname IS NULL THEN 'class' ELSE 'attribute' END AS kind,
         coalesce(a.attname || '_column', n.nspname || '_' || c.relname) AS name
  FROM unnest($1::text[], $2::text[]) AS named (relation, attribute)
  JOIN pg_class c ON c.oid = named.relation::regclass
  JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = named.attribute
  ORDER BY c.oid DESC, a.attnum DESC NULLS LAST`;

// withFreeNames calls build with smart tags, and renames the newer party to each clash until it succeeds.
export async function withFreeNames(db, build) {
  const config = { class: {}, attribute: {} };
  for (;;) {
    try {
      return await build({ version: 1, config });
    } catch (err) {
      if (!/naming conflict/.test(err.message)) throw err;
      const named = [...stripVTControlCharacters(err.message).matchAll(suggestion)];
      const { rows } = await db.query(newestFirst, [named.map((m) => m[1]), named.map((m) => m[2])]);
      const loser = rows.find(({ kind, path }) => !config[kind][path]);
      if (!loser) throw err;
      config[loser.kind][loser.path] = { tags: { name: loser.name } };
      console.error(`the GraphQL name of ${loser.path} is taken, so it is served as if named ${loser.name}`);
    }
  }
}
