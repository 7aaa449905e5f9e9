package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// ChainTables is the groups of tables that hold the chain itself. All are off by default.
type ChainTables []string

// The groups.
const (
	ChainBlocks       = "blocks"
	ChainTransactions = "transactions" // with their messages and addresses
)

// chainTableNames has the tables and views that each group makes.
var chainTableNames = map[string][]string{
	ChainBlocks:       {"chain_blocks", "chain_validators", "chain_validator_sets", "chain_signatures", "chain_validator_days"},
	ChainTransactions: {"chain_transactions", "chain_messages", "chain_addresses", "chain_types"},
}

// AllChainTables returns every group.
func AllChainTables() ChainTables { return ChainTables{ChainBlocks, ChainTransactions} }

// Has reports whether a group is on.
func (t ChainTables) Has(group string) bool { return slices.Contains(t, group) }

// ChainMessages configures the table chain_messages.
type ChainMessages struct {
	// LeaveOut and WithoutBody are types' names without the slash, in which * stands for any text.
	LeaveOut       []string `yaml:"leave_out"`
	WithoutBody    []string `yaml:"without_body"`
	DescriptorSets []string `yaml:"descriptor_sets" env:"BASALT_DESCRIPTOR_SETS"` // Paths.
}

func (cfg *Config) validateChainTables(c *checker) {
	var groups ChainTables
	for _, group := range cfg.ChainTables {
		group = strings.ToLower(strings.TrimSpace(group))
		switch group {
		case "all", "true":
			groups = append(groups, AllChainTables()...)
		case "none", "false":
		default:
			c.oneOf("chain_tables", group, AllChainTables()...)
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	cfg.ChainTables = slices.Compact(groups)
	for i, event := range cfg.Events {
		for _, group := range cfg.ChainTables {
			if slices.Contains(chainTableNames[group], event.Name) {
				c.fail(fmt.Sprintf("events[%d].name", i), "%q is one of the tables of chain_tables: %s; turn that off, or choose another name", event.Name, group)
			}
		}
	}
	validateTypePatterns(c, "chain_messages.leave_out", cfg.ChainMessages.LeaveOut)
	validateTypePatterns(c, "chain_messages.without_body", cfg.ChainMessages.WithoutBody)
}

func validateTypePatterns(c *checker, key string, patterns []string) {
	for i := range patterns {
		patterns[i] = strings.TrimPrefix(strings.TrimSpace(patterns[i]), "/")
		if _, err := path.Match(patterns[i], ""); err != nil || !strings.ContainsAny(patterns[i], ".*") {
			c.fail(key, "got %q; want a type such as /cosmos.bank.v1beta1.MsgSend, in which * may stand for any text", patterns[i])
		}
	}
}
