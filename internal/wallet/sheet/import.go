// Package sheet reads wallet lists as people and spreadsheets save them, and writes a wallet's
// rows for them.
package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/basalt-indexer/basalt/internal/wallet/sync"
)

const (
	// MaxBytes and MaxWallets bound one import.
	MaxBytes   = 32 << 20
	MaxWallets = 250_000

	maxProblems = 20
)

// Defaults stand in for the cells that a file leaves empty.
type Defaults struct{ Chain, Since string }

// List is what a file holds.
type List struct {
	Wallets []sync.Addition
	// Ignored names the columns that mean nothing here.
	Ignored []string
}

// cells are one wallet as the file spells it.
type cells struct{ address, chain, label, since string }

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
	list := List{Ignored: head.ignored}
	var problems []error
	for _, r := range rows {
		found, err := head.split(r)
		for _, c := range found {
			var addition sync.Addition
			if addition, err = c.parse(defaults); err != nil {
				break
			}
			list.Wallets = append(list.Wallets, addition)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("line %d: %w", r.line, err))
		}
	}
	switch {
	case len(problems) > maxProblems:
		return List{}, errors.Join(append(problems[:maxProblems:maxProblems], fmt.Errorf("and %d more bad lines", len(problems)-maxProblems))...)
	case len(problems) > 0:
		return List{}, errors.Join(problems...)
	case len(list.Wallets) == 0:
		return List{}, errors.New("it lists no wallets: want an address on each line, or a column named address")
	case len(list.Wallets) > MaxWallets:
		return List{}, errTooMany
	}
	return list, nil
}

var errTooMany = fmt.Errorf("it lists more than %d wallets: split it into several files", MaxWallets)

// wholeNumber matches a chain id that a spreadsheet wrote as 137.0.
var wholeNumber = regexp.MustCompile(`^(\d+)[.,]00?$`)

func (c cells) parse(defaults Defaults) (sync.Addition, error) {
	if !utf8.ValidString(c.label) {
		return sync.Addition{}, errors.New("the label is not UTF-8: save the file as CSV UTF-8")
	}
	if c.address == "" {
		return sync.Addition{}, errors.New("the address is missing")
	}
	chain := cmp.Or(wholeNumber.ReplaceAllString(c.chain, "$1"), defaults.Chain)
	return sync.ParseAddition(c.address, chain, c.label, cmp.Or(c.since, defaults.Since))
}
