// Package sheet reads wallet lists as people and spreadsheets save them, and writes a wallet's
// rows for them.
package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

const (
	// MaxBytes and MaxWallets bound one import.
	MaxBytes   = 32 << 20
	MaxWallets = 250_000

	maxProblems = 20
)

// Defaults stand in for the cells that a file leaves empty.
type Defaults struct{ Chain, Owner, Since string }

// List is what a file holds.
type List struct {
	Wallets []syncer.Addition
	// Warnings name the columns that mean nothing here, and the addresses that may be mistyped.
	Warnings []string
}

// cells are one wallet as the file spells it.
type cells struct{ address, chain, label, since, owner string }

// Read parses a whole list or CSV file. If any line is bad it returns no wallets, and an error that
// names the bad lines.
func Read(file io.Reader, defaults Defaults) (List, error) {
	rows, err := readRows(file)
	if err != nil {
		return List{}, err
	}
	head, rows, err := findHeader(rows)
	if err != nil {
		return List{}, err
	}
	if err := head.checkChainIsNamed(rows, defaults); err != nil {
		return List{}, err
	}
	var list List
	var problems []string
	for _, r := range rows {
		if err := list.add(head, r, defaults); err != nil {
			problems = append(problems, fmt.Sprintf("line %d: %v", r.line, err))
		}
	}
	list.Warnings = firstFew(list.Warnings, "addresses fail their checksum")
	if len(head.ignored) > 0 {
		list.Warnings = append(list.Warnings, fmt.Sprintf("ignoring the columns %s; those that count are address, chain, label, owner and since",
			text.Clean(text.Clip(strings.Join(head.ignored, ", "), 200))))
	}
	switch {
	case len(problems) > 0:
		return List{}, errors.New(strings.Join(firstFew(problems, "bad lines"), "\n"))
	case len(list.Wallets) == 0:
		return List{}, errors.New("it lists no wallets: want an address on each line, or a column named address")
	case len(list.Wallets) > MaxWallets:
		return List{}, errTooMany
	}
	return list, nil
}

// add takes the wallets of a row: one for each of its addresses and chains.
func (l *List) add(head header, r row, defaults Defaults) error {
	found, err := head.split(r)
	if err != nil {
		return err
	}
	for _, c := range found {
		if c.address == "" {
			return errors.New("the address is missing")
		}
		if warning := wallet.ChecksumWarning(c.address); warning != "" {
			l.Warnings = append(l.Warnings, fmt.Sprintf("line %d: %s", r.line, warning))
		}
		for _, chain := range chainsIn(c.chain) {
			addition, err := syncer.ParseEntry(monitor.WalletEntry{
				WalletKey: monitor.WalletKey{Address: c.address, Chain: cmp.Or(chain, defaults.Chain)},
				Label:     c.label, Owner: cmp.Or(c.owner, defaults.Owner), Since: cmp.Or(c.since, defaults.Since),
			})
			if err != nil {
				return err
			}
			if len(l.Wallets) <= MaxWallets {
				l.Wallets = append(l.Wallets, addition)
			}
		}
	}
	return nil
}

// firstFew cuts a list of remarks, and says how many more there are.
func firstFew(remarks []string, ofWhat string) []string {
	if len(remarks) <= maxProblems {
		return remarks
	}
	return append(remarks[:maxProblems:maxProblems], fmt.Sprintf("and %d more %s", len(remarks)-maxProblems, ofWhat))
}

var errTooMany = fmt.Errorf("it lists more than %d wallets: split it into several files", MaxWallets)

// wholeNumber matches a chain id that a spreadsheet wrote as 137.0.
var wholeNumber = regexp.MustCompile(`^(\d+)[.,]00?$`)

// groupedNumber matches a number with a separator of thousands.
var groupedNumber = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)

// chainsIn splits a cell that may name several chains, such as "base, ethereum". An empty cell gives one empty name.
func chainsIn(cell string) (names []string) {
	cell = wholeNumber.ReplaceAllString(cell, "$1")
	if groupedNumber.MatchString(cell) {
		return []string{cell} // 42,161 is no list, and is refused
	}
	for name := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;|/+&\n", r) }) {
		if strings.TrimSpace(name) != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{cell}
	}
	return names
}
