-- +goose Up

-- Which process is working on each snapshotter.
CREATE TABLE snapshot_leases (
    snapshotter  text PRIMARY KEY,
    holder       text NOT NULL,
    held_until   timestamptz NOT NULL,
    running_date date,
    last_run_at  timestamptz
);
COMMENT ON TABLE snapshot_leases IS '@omit';

-- Dates whose last attempt failed, including those whose block was never found.
CREATE TABLE snapshot_failures (
    snapshotter   text NOT NULL,
    snapshot_date date NOT NULL,
    attempts      integer NOT NULL,
    error         text NOT NULL,
    failed_at     timestamptz NOT NULL,
    retry_at      timestamptz NOT NULL,
    PRIMARY KEY (snapshotter, snapshot_date)
);
