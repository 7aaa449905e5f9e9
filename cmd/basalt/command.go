package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/ui/report"
)

// command is one subcommand. Its file registers it from init.
type command struct {
	name    string // "" for indexing; two words for one of a group, such as "dead list"
	summary string // one line for the help
	// ownsSignals is for commands that drain on a signal. The others get a context that
	// SIGINT and SIGTERM cancel.
	ownsSignals bool
	run         func(ctx context.Context, args []string) error
}

var commands = map[string]command{}

func register(cmd command) { commands[cmd.name] = cmd }

// findCommand returns the command that args name, and the arguments left for it.
func findCommand(args []string) (command, []string, error) {
	if shared := sharedFlags(args); shared > 0 && shared < len(args) && !strings.HasPrefix(args[shared], "-") {
		cmd, rest, err := findCommand(args[shared:])
		return cmd, slices.Concat(args[:shared], rest), err
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return commands[""], args, nil
	}
	if args[0] == "help" {
		return findCommand(append(args[1:], "-h"))
	}
	for words := min(2, len(args)); words > 0; words-- {
		if cmd, ok := commands[strings.Join(args[:words], " ")]; ok {
			return cmd, args[words:], nil
		}
	}
	group := listCommands(args[0] + " ")
	switch {
	case group == "":
		return command{}, nil, usagef("there is no command %q. The commands are:\n%s", args[0], listCommands(""))
	case len(args) > 1 && slices.Contains([]string{"-h", "-help", "--help"}, args[1]):
		fmt.Println(group)
		return command{}, nil, flag.ErrHelp
	}
	return command{}, nil, usagef("%q needs one of its commands:\n%s", args[0], group)
}

// sharedFlags returns how many leading arguments are -config, -instance and -data-dir, which every
// command takes, and which may therefore come before its name.
func sharedFlags(args []string) (n int) {
	for n < len(args) {
		switch flag, _, joined := strings.Cut(args[n], "="); {
		case !slices.Contains([]string{"-config", "--config", "-instance", "--instance", "-data-dir", "--data-dir"}, flag):
			return n
		case joined:
			n++
		default:
			n += 2
		}
	}
	return n
}

func listCommands(prefix string) string {
	var list columns
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		if name != "" && strings.HasPrefix(name, prefix) {
			list.row("", "basalt "+name, commands[name].summary)
		}
	}
	return strings.TrimRight(report.Table(list), "\n")
}

// flagSet is a command's flags.
type flagSet struct {
	*flag.FlagSet
	operands string // how the help shows the arguments that are no flags; "" if it takes none
}

// newFlags returns the flags of the command called name.
func newFlags(name, operands string) flagSet {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flagSet{flags, operands}
}

// parse reads args, in which flags may also follow operands, and returns the operands.
func (f flagSet) parse(args []string) ([]string, error) {
	title := strings.TrimSpace("basalt " + f.Name())
	args = joinTables(args)
	var operands []string
	for {
		if err := f.Parse(args); errors.Is(err, flag.ErrHelp) {
			f.printHelp(title)
			return nil, err
		} else if err != nil {
			return nil, usagef("%w; see %s -h", err, title)
		}
		if read := len(args) - f.NArg(); f.NArg() == 0 || read > 0 && args[read-1] == "--" {
			operands = append(operands, f.Args()...)
			break
		}
		operands = append(operands, f.Arg(0))
		args = f.Args()[1:]
	}
	if len(operands) > 0 && f.operands == "" {
		return nil, usagef("%s takes flags only, and a command comes before its flags; see %s -h", title, title)
	}
	return operands, nil
}

// exactly is parse for a command that takes n operands.
func (f flagSet) exactly(args []string, n int) ([]string, error) {
	operands, err := f.parse(args)
	if err == nil && len(operands) != n {
		err = usagef("want basalt %s [flags] %s", f.Name(), f.operands)
	}
	return operands, err
}

func (f flagSet) missingOperand() error {
	return usagef("an argument is missing: basalt %s [flags] %s", f.Name(), f.operands)
}

func (f flagSet) printHelp(title string) {
	fmt.Printf("%s.\n\nUsage: %s\n\n", commands[f.Name()].summary, strings.TrimSpace(title+" [flags] "+f.operands))
	f.SetOutput(os.Stdout)
	f.PrintDefaults()
	if f.Name() == "" {
		fmt.Printf("\nOther commands:\n%s\n", listCommands(""))
	}
}

// printJSON writes a command's report to stdout.
func printJSON[T any](value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = fmt.Println(text.EscapeJSON(string(encoded)))
	}
	return err
}

// columns is a table to print. Its cells may come from a chain.
type columns [][]string

func newColumns(header ...string) *columns { return &columns{header} }
func (t *columns) row(cells ...string)     { *t = append(*t, cells) }
func (t *columns) print()                  { fmt.Print(report.Table(*t)) }

// openEnded fills in the end of a range that -from or -to left out.
func openEnded(given span.Range) (span.Range, error) {
	heights := span.Range{From: max(1, given.From), To: cmp.Or(given.To, span.MaxHeight)}
	if heights.Empty() {
		return heights, usagef("-to is below -from")
	}
	return heights, nil
}
