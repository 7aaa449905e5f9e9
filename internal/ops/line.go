package ops

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// mostFlagsShown is how many flags fit on a line beside a summary.
const mostFlagsShown = 4

// Usage is what may follow the action's name on the console's command line.
func (a Action) Usage() string {
	var words []string
	for _, f := range a.Flags {
		if f.bare {
			words = append(words, "[-"+f.Name+"]")
		} else {
			words = append(words, "[-"+f.Name+" …]")
		}
	}
	if len(words) > mostFlagsShown {
		words = []string{words[0], "[…]"}
	}
	for _, operand := range a.Operands {
		words = append(words, operand.Name)
	}
	switch {
	case a.On == DeadLetters:
		words = append(words, "all|FILTER")
	case takesAllWallets(a.Op):
		words = append(words, "all|ADDRESS [CHAIN]")
	case a.takesAddress():
		words = append(words, "ADDRESS [CHAIN]")
	}
	return strings.Join(words, " ")
}

// Parse makes the action's command from the words that Usage describes.
func (a Action) Parse(words []string) (monitor.Command, error) {
	cmd := monitor.Command{Op: a.Op}
	wrong := errors.New(strings.TrimSpace("want " + a.Name + " " + a.Usage()))
	words, err := a.readFlags(words, &cmd)
	if err != nil {
		return cmd, err
	}
	if len(words) < len(a.Operands) {
		return cmd, wrong
	}
	for i, operand := range a.Operands {
		if err := operand.Read(words[i], &cmd); err != nil {
			return cmd, fmt.Errorf("%s is %.40q: %w", operand.Name, words[i], err)
		}
	}
	rest := words[len(a.Operands):]
	all := len(rest) > 0 && rest[0] == "all"
	onWallet := a.takesAddress()
	switch {
	case a.On == DeadLetters && all && len(rest) == 1:
		cmd.Dead.All = true
	case a.On == DeadLetters && len(rest) > 0:
		cmd.Dead = monitor.ParseDeadFilter(strings.Join(rest, " "))
	case onWallet && (len(rest) == 1 || len(rest) == 2):
		nameWallet(&cmd, monitor.WalletKey{Address: rest[0], Chain: strings.Join(rest[1:], "")})
	case a.On == DeadLetters || onWallet || len(rest) > 0:
		return cmd, wrong
	}
	return cmd, nil
}

func (a Action) takesAddress() bool {
	return a.On == OneWallet || a.On == Wallets && a.Op != monitor.UndoCorrection
}

func takesAllWallets(op monitor.Op) bool {
	return op == monitor.ReindexWallets || op == monitor.RebuildWallets
}

func nameWallet(cmd *monitor.Command, key monitor.WalletKey) {
	switch {
	case !takesAllWallets(cmd.Op):
		cmd.Wallet = key
	case key.Address == "all":
		cmd.AllWallets = true
		cmd.Wallet.Chain = key.Chain
	default:
		cmd.Wallets = []monitor.WalletEntry{{WalletKey: key}}
	}
}

// readFlags takes the flags from anywhere among the words, and returns the others.
func (a Action) readFlags(words []string, into *monitor.Command) (operands []string, err error) {
	flags := flag.NewFlagSet(a.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, f := range a.Flags {
		f.Define(flags, into)
	}
	for {
		if err := flags.Parse(words); err != nil || flags.NArg() == 0 {
			return operands, err
		}
		operands = append(operands, flags.Arg(0))
		words = flags.Args()[1:]
	}
}
