-- +goose Up
-- The jobs of aggregates.yml, as the process that started last read them.
CREATE TABLE aggregate_jobs (
    name        text PRIMARY KEY,
    sql         text NOT NULL,
    schedule    text NOT NULL,
    runner      text NOT NULL CHECK (runner IN ('pg_cron', 'river')),
    -- River's last run; pg_cron keeps its own record.
    started_at  timestamptz,
    finished_at timestamptz,
    error       text
);
COMMENT ON TABLE aggregate_jobs IS '@omit';
