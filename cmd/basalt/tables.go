package main

import (
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/config"
)

// tablesFlag is -tables, which needs no value.
type tablesFlag struct{ groups *config.ChainTables }

func (tablesFlag) IsBoolFlag() bool { return true }
func (tablesFlag) String() string   { return "" }

func (t tablesFlag) Set(groups string) error {
	*t.groups = append(*t.groups, strings.Split(groups, ",")...)
	return nil
}

// withTables adds -tables, for commands that run the handlers.
func (c *configFlags) withTables(flags flagSet) *configFlags {
	flags.Var(tablesFlag{&c.Tables}, "tables", "also store blocks, transactions, messages and addresses; -tables=blocks or -tables=transactions for some")
	return c
}

// joinTables reads "-tables blocks" as "-tables=blocks". The flag package would take the word for an operand.
func joinTables(args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return arg == "-tables" || arg == "--tables" })
	if at < 0 || at+1 == len(args) {
		return args
	}
	first, _, _ := strings.Cut(args[at+1], ",")
	if first != "all" && !config.AllChainTables().Has(first) {
		return args
	}
	return slices.Concat(args[:at], []string{"-tables=" + args[at+1]}, args[at+2:])
}
