-- +goose Up
-- The blocks that the stored rows came from: the newest, and those at the ends of each range.
-- unchecked_results is the hash of the results that were stored, until the next block has vouched for it.
CREATE TABLE indexer_hashes (
    height            bigint      PRIMARY KEY,
    timestamp         timestamptz NOT NULL,
    hash              bytea       NOT NULL,
    parent            bytea,
    unchecked_results bytea
);
CREATE INDEX indexer_hashes_unchecked ON indexer_hashes (height) WHERE unchecked_results IS NOT NULL;
COMMENT ON TABLE indexer_hashes IS '@omit';
