-- +goose Up
-- Each declared event as its table was last built. The revision grows with every change.
CREATE TABLE indexer_declarations (
    name        text    PRIMARY KEY,
    revision    integer NOT NULL,
    declaration jsonb   NOT NULL
);
COMMENT ON TABLE indexer_declarations IS '@omit';

CREATE TABLE event_words (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    word text NOT NULL UNIQUE
);
