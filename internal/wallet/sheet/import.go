// Package sheet reads wallet lists as people and spreadsheets save them, and writes a wallet's
// rows for them.
package sheet

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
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

// A spreadsheet may write a chain id as 137.0, and a date with a time of midnight.
var (
	wholeNumber = regexp.MustCompile(`^(\d+)[.,]00?$`)
	midnight    = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[ T]00?:00(:00)?$`)
)

func (c cells) parse(defaults Defaults) (sync.Addition, error) {
	if !utf8.ValidString(c.label) {
		return sync.Addition{}, errors.New("the label is not UTF-8: save the file as CSV UTF-8")
	}
	if c.address == "" {
		return sync.Addition{}, errors.New("the address is missing")
	}
	chain, since := defaults.Chain, defaults.Since
	if c.chain != "" {
		chain = wholeNumber.ReplaceAllString(c.chain, "$1")
	}
	if c.since != "" {
		since = midnight.ReplaceAllString(c.since, "$1")
	}
	return sync.ParseAddition(c.address, chain, c.label, since)
}

// header says where a file's columns are. Its zero value is that of a file with no header.
type header struct {
	row     []string
	columns [4][]int // of each role, best first
	ignored []string
}

const (
	addressRole = iota
	chainRole
	labelRole
	sinceRole
)

// headings are the names of each role's column, best first, in the form that heading gives.
var headings = [4][]string{
	addressRole: {"address", "walletaddress", "addresses", "walletaddresses", "addr", "pubkey", "publickey", "wallet", "wallets", "account"},
	chainRole:   {"chain", "chainid", "chainname", "network", "networkid", "networkname", "blockchain"},
	labelRole:   {"label", "name", "walletname", "alias", "nickname"},
	sinceRole:   {"since"},
}

func heading(cell string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-:*\u00a0\n", r) {
			return -1
		}
		return r
	}, strings.ToLower(cell))
}

func isHeading(cell string) bool {
	return len(cell) < 32 && slices.Contains(headings[addressRole], heading(cell))
}

func isAddress(cell string) bool {
	_, err := signals.ParseKey(cell, "")
	return err == nil
}

// findHeader takes the last row that names an address column, before any row that holds an address,
// and returns the rows after it. What stands above it is a title.
func findHeader(rows []row) (h header, data []row, err error) {
	at := -1
	for i, r := range rows {
		if slices.ContainsFunc(r.cells, isAddress) {
			break
		}
		if slices.ContainsFunc(r.cells, isHeading) && (at < 0 || !slices.Equal(r.cells, rows[at].cells)) {
			at = i
		}
	}
	if at < 0 {
		return h, rows, nil
	}
	h.row = rows[at].cells
	used := make([]bool, len(h.row))
	for role, names := range headings {
		for _, name := range names {
			for i, cell := range h.row {
				if heading(cell) != name || role != chainRole && len(h.columns[role]) > 0 && heading(h.row[h.columns[role][0]]) != name {
					continue
				}
				if slices.ContainsFunc(h.columns[role], func(j int) bool { return heading(h.row[j]) == name }) {
					return h, nil, fmt.Errorf("line %d: two columns are named %.40q: keep one", rows[at].line, cell)
				}
				h.columns[role], used[i] = append(h.columns[role], i), true
			}
		}
	}
	for i, cell := range h.row {
		if !used[i] && cell != "" {
			h.ignored = append(h.ignored, cell)
		}
	}
	return h, rows[at+1:], nil
}

// split finds the wallets in a row.
func (h header) split(r row) ([]cells, error) {
	if slices.ContainsFunc(r.cells, swallowedRows) {
		return nil, errors.New(`a quote (") opens here and runs on over the following wallets: close or remove it`)
	}
	if h.row == nil {
		return splitList(r.cells)
	}
	if slices.Equal(r.cells, h.row) { // Files that were joined repeat it.
		return nil, nil
	}
	if len(r.cells) > len(h.row) {
		return nil, fmt.Errorf("it has %d cells and the header has %d: put quotes around a label that holds the separator", len(r.cells), len(h.row))
	}
	cell := func(role int) string {
		for _, i := range h.columns[role] {
			if i < len(r.cells) && r.cells[i] != "" {
				return r.cells[i]
			}
		}
		return ""
	}
	return []cells{{cell(addressRole), cell(chainRole), cell(labelRole), cell(sinceRole)}}, nil
}

var addressInText = regexp.MustCompile(`\n.*(0[xX][0-9a-fA-F]{40}|[1-9A-HJ-NP-Za-km-z]{32})`)

func swallowedRows(cell string) bool {
	return strings.Contains(cell, "\n") && addressInText.MatchString(cell)
}

// splitList reads a line of a file with no header: addresses alone, or one with its chain and label.
func splitList(row []string) ([]cells, error) {
	for row[0] == "" {
		row = row[1:]
	}
	if words := strings.Fields(row[0]); len(row) == 1 && len(words) > 1 && isAddress(words[0]) {
		if row = words; !isAddress(words[1]) {
			row = []string{words[0], words[1], strings.Join(words[2:], " ")}
		}
	}
	if len(row) > 1 && !slices.ContainsFunc(row, func(cell string) bool { return !isAddress(cell) }) {
		all := make([]cells, len(row))
		for i, address := range row {
			all[i].address = address
		}
		return all, nil
	}
	row = slices.Concat(row, []string{"", ""})
	// A number before the address could as well be the row's as the chain's.
	if _, err := wallet.ParseChain(row[0]); err == nil && strings.Trim(row[0], "0123456789") != "" && isAddress(row[1]) {
		row[0], row[1] = row[1], row[0]
	}
	if slices.ContainsFunc(row[1:], isAddress) || len(row) > 5 {
		return nil, errors.New("without a header, want address, chain and label in that order; or add a first line that names the columns, such as label,address,chain")
	}
	return []cells{{address: row[0], chain: row[1], label: row[2]}}, nil
}
