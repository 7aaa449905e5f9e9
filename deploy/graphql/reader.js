// The read-only role that every GraphQL query runs as.
import pg from "pg";

const quote = pg.escapeIdentifier;

// The job queue is Basalt's own business, as is whatever is tagged @omit.
const unreadable = `
  SELECT c.oid::regclass::text AS name
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = ANY($1) AND c.relkind IN ('r', 'p', 'v', 'm')
    AND c.relname !~ '^river_'
    AND coalesce(obj_description(c.oid, 'pg_class'), '') !~ '(?n)^@omit$'
    AND has_table_privilege(c.oid, 'SELECT WITH GRANT OPTION') AND NOT has_table_privilege($2, c.oid, 'SELECT')`;

// grantReader gives the role what it lacks, and so needs no privilege when it lacks nothing.
export async function grantReader(db, schemas, role) {
  const found = await db.query("SELECT pg_has_role(oid, 'MEMBER') AS member FROM pg_roles WHERE rolname = $1", [role]);
  if (found.rowCount === 0) await db.query(`CREATE ROLE ${quote(role)} NOLOGIN ROLE CURRENT_USER`);
  else if (!found.rows[0].member) await db.query(`GRANT ${quote(role)} TO CURRENT_USER`);

  const closed = await db.query(
    "SELECT nspname FROM pg_namespace WHERE nspname = ANY($1) AND NOT has_schema_privilege($2, oid, 'USAGE')",
    [schemas, role],
  );
  for (const { nspname } of closed.rows) await db.query(`GRANT USAGE ON SCHEMA ${quote(nspname)} TO ${quote(role)}`);
  for (const { name } of (await db.query(unreadable, [schemas, role])).rows) {
    await db.query(`GRANT SELECT ON ${name} TO ${quote(role)}`);
  }
}

// catalogVersion changes when a relation, column, function, comment or grant does.
export async function catalogVersion(db, schemas) {
  const { rows } = await db.query(
    `SELECT md5(coalesce(string_agg(item, ',' ORDER BY item), '')) AS version FROM (
       SELECT concat_ws(' ', c.oid, c.relname, c.relacl, obj_description(c.oid, 'pg_class'),
                        a.attname, a.atttypid, a.attnotnull, col_description(c.oid, a.attnum))
       FROM pg_class c
       JOIN pg_namespace n ON n.oid = c.relnamespace
       JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
       WHERE n.nspname = ANY($1)
       UNION ALL
       SELECT concat_ws(' ', p.oid, p.proname, obj_description(p.oid, 'pg_proc'))
       FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
       WHERE n.nspname = ANY($1)
     ) AS catalogue (item)`,
    [schemas],
  );
  return rows[0].version;
}
