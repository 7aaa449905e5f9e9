-- +goose Up
-- How far each sink has come in the feed, and which process delivers to it.
CREATE TABLE indexer_sinks (
    name          text    PRIMARY KEY,
    position      bigint  NOT NULL,
    -- Part of each message's id. It changes when the position is moved, so that what is sent again is not taken for a repeat.
    epoch         text    NOT NULL DEFAULT left(gen_random_uuid()::text, 8),
    holder        text,
    host          text    NOT NULL DEFAULT '',
    held_until    timestamptz,
    delivered_at  timestamptz,
    failures      integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    reason        text    NOT NULL DEFAULT ''
) WITH (fillfactor = 20);
COMMENT ON TABLE indexer_sinks IS '@omit';
