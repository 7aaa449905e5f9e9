package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// header says where a file's columns are. Its zero value is that of a file with no header.
type header struct {
	row     []string
	columns [roles][]int // of each role, best first
	ignored []string
}

const (
	addressRole = iota
	chainRole
	labelRole
	sinceRole
	ownerRole
	roles
)

// headings are the names of each role's column, best first, in the form that heading gives.
var headings = [roles][]string{
	addressRole: {
		"address", "walletaddress", "addresses", "walletaddresses", "addr", "pubkey", "publickey", "publicaddress", "accountaddress",
		"evmaddress", "ethaddress", "ethereumaddress", "solanaaddress", "wallet", "wallets", "account",
	},
	chainRole: {
		"chain", "chainid", "chainname", "network", "networkid", "networkname", "blockchain",
		"chains", "chainids", "chainnames", "networks", "blockchains",
		"blockchainnetwork", "blockchainname", "chainnetwork", "networkchain", "evmchain", "evmchainid",
	},
	labelRole: {"label", "name", "walletname", "alias", "nickname", "labels", "walletlabel", "accountname"},
	ownerRole: {"owner", "ownername", "ownerid", "walletowner", "ownedby", "owners"},
	sinceRole: {
		"since", "sincedate", "startdate", "startingdate", "starttime", "start", "fromdate", "datefrom",
		"historyfrom", "historysince", "trackfrom", "tracksince", "syncfrom", "startfrom", "startingfrom", "startat",
		"startedat", "datestarted", "begindate", "historystart", "from",
	},
}

// decoration is what does not change a heading's meaning: punctuation, and remarks as in "Since (UTC)".
var decoration = regexp.MustCompile(`\(.*\)|[ _.:*?/\x{a0}\n-]`)

func heading(cell string) string { return decoration.ReplaceAllString(strings.ToLower(cell), "") }

func isHeading(cell string) bool {
	return len(cell) < 40 && slices.Contains(headings[addressRole], heading(cell))
}

func isAddress(cell string) bool {
	_, err := store.ParseKey(cell, "")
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
	h, err = readHeader(rows[at].cells)
	if err != nil {
		return h, nil, fmt.Errorf("line %d: %w", rows[at].line, err)
	}
	return h, rows[at+1:], nil
}

// readHeader gives each role its best column. The chain gets all of its, since files often have a
// name and an id with only one filled in.
func readHeader(row []string) (header, error) {
	h := header{row: row}
	names := make([]string, len(row))
	for i, cell := range row {
		names[i] = heading(cell)
	}
	for role, wanted := range headings {
		for _, name := range wanted {
			i := slices.Index(names, name)
			if i < 0 || role != chainRole && len(h.columns[role]) > 0 {
				continue
			}
			h.columns[role] = append(h.columns[role], i)
			names[i] = ""
			if slices.Contains(names, name) {
				return h, fmt.Errorf("two columns are named %.40q: keep one", row[i])
			}
		}
	}
	for i, name := range names {
		if name != "" {
			h.ignored = append(h.ignored, row[i])
		}
	}
	return h, nil
}

// checkChainIsNamed refuses a file whose chains stand under a heading that is not
// understood, since its wallets would all be put on the wrong one.
func (h header) checkChainIsNamed(rows []row, defaults Defaults) error {
	if len(h.columns[chainRole]) > 0 || defaults.Chain != "" {
		return nil
	}
	for i, name := range h.row {
		if slices.Contains(h.ignored, name) && holdsOtherChains(name, rows[:min(len(rows), sampleRows)], i) {
			return fmt.Errorf("the column %.40q seems to hold chains: rename it to chain, or give -chain to ignore it", name)
		}
	}
	return nil
}

// chainWord matches a heading under which a bare number is taken for a chain's id.
var chainWord = regexp.MustCompile(`(?i)(chain|network)s?([ _-]?id)?$`)

// holdsOtherChains reports whether at least half of a column's cells name chains, and one names a
// chain that an address alone would not imply.
func holdsOtherChains(title string, rows []row, column int) bool {
	filled, naming, other := 0, 0, false
	for _, r := range rows {
		if column >= len(r.cells) || r.cells[column] == "" {
			continue
		}
		filled++
		chains := knownChains(r.cells[column], chainWord.MatchString(title))
		if len(chains) > 0 {
			naming++
		}
		other = other || slices.ContainsFunc(chains, func(c wallet.Chain) bool { return c != wallet.Ethereum && c != wallet.Solana })
	}
	return other && 2*naming >= filled
}

func knownChains(cell string, byNumberToo bool) (chains []wallet.Chain) {
	for _, name := range chainsIn(cell) {
		chain, err := wallet.ParseChain(name)
		if err == nil && (byNumberToo || unicode.IsLetter(rune(strings.TrimSpace(name)[0]))) {
			chains = append(chains, chain)
		}
	}
	return chains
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
			if i < len(r.cells) && r.cells[i] != "" && (role != sinceRole || !isAddress(r.cells[i])) { // "From" may be a sender
				return r.cells[i]
			}
		}
		return ""
	}
	return []cells{{cell(addressRole), cell(chainRole), cell(labelRole), cell(sinceRole), cell(ownerRole)}}, nil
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
		row = words
		if !isAddress(words[1]) {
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
