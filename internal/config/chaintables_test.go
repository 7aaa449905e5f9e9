package config

import (
	"strings"
	"testing"
)

func TestChainTablesAsUsersWriteThem(t *testing.T) {
	same(t, "the default", len(setup{}.load(t).ChainTables), 0)
	for _, value := range []string{"[transactions, Blocks, blocks]", "all", "true", "blocks, transactions"} {
		same(t, value, setup{file: "chain_tables: " + value}.load(t).ChainTables, AllChainTables())
	}
	setup{file: "events: [{name: chain_messages, type: message}]\nchain_tables: [blocks]"}.load(t)
	for file, want := range map[string]string{
		"chain_tables: [txs]": "blocks or transactions",
		"events: [{name: chain_messages, type: message}]\nchain_tables: [transactions]": "choose another name",
		"chain_messages: {leave_out: [MsgSend]}":                                        "/cosmos.bank.v1beta1.MsgSend",
	} {
		if _, _, err := (setup{file: file}).try(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", file, err, want)
		}
	}
}
