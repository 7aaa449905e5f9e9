# SQL to run on a schedule, in UTC. mv_relay_daily needs none: it is always current.
# docs/aggregates.md has the details.
refresh:
  # busiest_blocks:
  #   sql: REFRESH MATERIALIZED VIEW CONCURRENTLY busiest_blocks
  #   schedule: "*/30 * * * *"
