-- +goose Up
-- Which heights of which table changed. An entry has the numbers above base, up to seq.
CREATE TABLE indexer_feed (
    seq        bigint         PRIMARY KEY,
    base       bigint         NOT NULL,
    at         timestamptz    NOT NULL DEFAULT clock_timestamp(),
    table_name text           NOT NULL,
    heights    int8multirange NOT NULL,
    -- Set in a summary: it stands for the table's entries up to stands_for, and was made when
    -- the log ended at made_at. It is hidden for as long as those entries are kept.
    stands_for bigint,
    made_at    bigint,
    hidden     boolean        NOT NULL DEFAULT false
);
COMMENT ON TABLE indexer_feed IS '@omit';
