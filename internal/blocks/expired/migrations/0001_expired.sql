-- +goose Up
-- The heights whose rows retention has removed, and the indexer.keep that was last announced.
CREATE TABLE indexer_expired (
    handler text           PRIMARY KEY,
    heights int8multirange NOT NULL DEFAULT '{}',
    keep    interval
);
COMMENT ON TABLE indexer_expired IS '@omit';
