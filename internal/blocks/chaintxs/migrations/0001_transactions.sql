-- +goose Up
-- An entry of a block that is no transaction, such as injected votes, has its bytes in raw.
CREATE TABLE chain_transactions (
    block_height  bigint      NOT NULL,
    timestamp     timestamptz NOT NULL,
    tx_index      integer     NOT NULL,
    tx_hash       bytea       NOT NULL,
    code          bigint      NOT NULL,
    codespace     text,
    error         text,
    memo          text,
    fee           jsonb,
    gas_wanted    bigint      NOT NULL,
    gas_used      bigint      NOT NULL,
    signers       text[]      NOT NULL,
    message_count integer     NOT NULL,
    raw           bytea,
    PRIMARY KEY (block_height, tx_index)
);
-- Inserts land all over an index of hashes, so this is the only one: the other tables are reached
-- by height and position. It is not unique, since a chain may hold the same bytes twice.
CREATE INDEX chain_transactions_hash ON chain_transactions (tx_hash);

-- undecoded says why body is absent or incomplete. Then, and where body had to alter a text,
-- raw has the message's bytes.
CREATE TABLE chain_messages (
    block_height bigint      NOT NULL,
    timestamp    timestamptz NOT NULL,
    tx_index     integer     NOT NULL,
    tx_hash      bytea       NOT NULL,
    msg_index    integer     NOT NULL,
    type         text        NOT NULL,
    body         jsonb,
    undecoded    text,
    raw          bytea,
    PRIMARY KEY (block_height, tx_index, msg_index)
);
-- Large bodies are most of the server's work, and lz4 packs them several times as fast as its default.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE chain_messages ALTER body SET COMPRESSION lz4, ALTER raw SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;
END
$$;
-- +goose StatementEnd
CREATE INDEX chain_messages_undecoded ON chain_messages (undecoded, block_height) WHERE undecoded IS NOT NULL;
COMMENT ON TABLE chain_messages IS '@foreignKey (block_height, tx_index) references chain_transactions (block_height, tx_index)';

CREATE TABLE chain_addresses (
    block_height bigint      NOT NULL,
    timestamp    timestamptz NOT NULL,
    tx_index     integer     NOT NULL,
    tx_hash      bytea       NOT NULL,
    address      text COLLATE "C" NOT NULL,
    PRIMARY KEY (address, block_height, tx_index)
);
CREATE INDEX chain_addresses_height ON chain_addresses (block_height);
COMMENT ON TABLE chain_addresses IS '@foreignKey (block_height, tx_index) references chain_transactions (block_height, tx_index)';

-- A row for each protobuf message and enum, not for each file, so that a type stays when an
-- upgrade takes it out of its file.
CREATE TABLE chain_types (
    name       text PRIMARY KEY,
    definition bytea NOT NULL,
    origin     text NOT NULL,
    learned_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE chain_types IS '@omit';
