package ui

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// stored is what the fake gives the Explore tab.
type stored struct {
	Tables  monitor.Catalog
	Headers []monitor.BlockSummary
	Txs     []monitor.TxSummary
	Tx      monitor.Tx
	Table   monitor.RowPage
	Votes   monitor.Uptime
}

func fixtureHash(seed ...any) string {
	return fmt.Sprintf("%X", sha256.Sum256(fmt.Append(nil, seed...)))
}

func fixtureAddress(i int) string {
	return "lava@1" + strings.ToLower(fixtureHash("address", i%5)[:38])
}

func fixtureStored() (s stored) {
	s.Tables = monitor.Catalog{Blocks: true, Transactions: true}
	for i, name := range []string{"relay_payments", "chain_blocks", "chain_transactions", "chain_messages", "chain_addresses"} {
		s.Tables.Tables = append(s.Tables.Tables, monitor.IndexedTable{Name: name, Handler: name, Rows: int64(133_900_000 / (1 + 3*i)), Heights: heights(340_000, tip)})
	}
	names := []string{"Obsidian", "Pumice", "Tephra", "Caldera", "Gabbro", "Olivine"}
	s.Votes.Heights = heights(tip-200, tip-1)
	for i, name := range names {
		gap := 36 / (1 + i*i*i)
		marks := strings.Repeat("+", 120-17*i) + strings.Repeat("-", gap) + strings.Repeat("+", 80+17*i-gap)
		s.Votes.Validators = append(s.Votes.Validators, monitor.Validator{Address: fixtureHash(name)[:40], Moniker: name, Operator: fixtureAddress(i), Marks: marks})
	}
	s.Table.Table = "relay_payments"
	for _, name := range strings.Fields("block_height tx_hash event_idx timestamp provider chain cu relay_number qos_avail qos_latency") {
		s.Table.Columns = append(s.Table.Columns, monitor.Column{Name: name, Number: !strings.Contains("tx_hash timestamp provider chain", name)})
	}
	for i := range 150 {
		height, at := int64(tip-i), now.Add(-time.Duration(i)*6*time.Second)
		block := monitor.BlockSummary{Height: height, Time: at, Hash: fixtureHash(i), Proposer: names[i*i%6], Txs: (i*i + 2) % 7 % 4, Validators: 6, Absent: i % 5 / 4}
		s.Headers = append(s.Headers, block)
		for n := range block.Txs {
			tx := fixtureTx(len(s.Txs), monitor.TxKey{Height: height, Hash: fixtureHash(i, n)}, at)
			s.Txs = append(s.Txs, tx)
			row := monitor.Row{TxKey: tx.TxKey}
			for _, cell := range []any{height, tx.Hash, n, at.Format(time.DateTime), tx.Who, []string{"NEAR", "ETH1"}[i%2], 1200 + 37*i, 40 + i, 0.98} {
				row.Cells = append(row.Cells, new(fmt.Sprint(cell)))
			}
			row.Cells = append(row.Cells, nil)
			s.Table.Items = append(s.Table.Items, row)
		}
	}
	relay := `{"spec_id":"NEAR","cu_sum":"1200","provider":"` + fixtureAddress(1) + `","qos_report":{"latency":"1.0","sync":"0.9"},"badge":null,"sig":"` + strings.Repeat("c2ln", 60) + `"}`
	s.Tx = monitor.Tx{
		Messages: []monitor.Message{
			{Type: "/lavanet.lava.pairing.MsgRelayPayment", Bytes: 900, Body: json.RawMessage(`{"@type":"x","creator":"` + fixtureAddress(0) + `","relays":[` + relay + `,` + relay + `]}`)},
			{Index: 1, Type: "/lavanet.lava.spec.MsgNew", Undecoded: "unknown type"},
		},
		Addresses: []string{fixtureAddress(0), fixtureAddress(1)},
		Events: []monitor.StoredRows{{Table: "relay_payments", Total: 1, Rows: []json.RawMessage{
			json.RawMessage(`{"block_height":1,"event_idx":4,"provider":"` + fixtureAddress(1) + `","chain":"NEAR","cu":1200,"qos_sync":null}`),
		}}},
	}
	return s
}

func fixtureTx(i int, key monitor.TxKey, at time.Time) monitor.TxSummary {
	result := &monitor.TxResult{
		GasWanted: 400_000, GasUsed: int64(90_000 + i*7919%300_000), Fee: json.RawMessage(`{"ulava":"500"}`), Signers: []string{fixtureAddress(i)}, Messages: 2 - min(i%4, 1),
		Type: []string{"/lavanet.lava.pairing.MsgRelayPayment", "/cosmos.bank.v1beta1.MsgSend", "/lavanet.lava.dualstaking.MsgDelegate"}[i%5%3],
		Memo: []string{"", "rent for March", ""}[i%3],
	}
	if i%7 == 3 {
		result.Code, result.Codespace, result.Error = 5, "sdk", "spendable balance 10ulava is smaller than 500ulava: insufficient funds"
	}
	return monitor.TxSummary{TxKey: key, Time: at, Result: result, Who: fixtureAddress(i)}
}

// paymentsAlone takes away what only the chain tables know.
func paymentsAlone(f *fake, _ *Options) {
	s := &f.Rowed
	s.Tables = monitor.Catalog{Tables: s.Tables.Tables[:1]}
	s.Tx.Messages, s.Tx.Addresses = nil, nil
	counts := []monitor.RowCount{{Table: "relay_payments", Rows: 1}}
	for i := range s.Txs {
		s.Txs[i].Result, s.Txs[i].Stored = nil, counts
	}
	for i, b := range s.Headers {
		s.Headers[i] = monitor.BlockSummary{Height: b.Height, Time: b.Time, Txs: b.Txs, Stored: counts}
	}
}

func pageOf[Item any](all []Item, after string) monitor.Page[Item] {
	from, _ := strconv.Atoi(after)
	page := monitor.Page[Item]{Items: slices.Clone(all[min(from, len(all)):min(from+100, len(all))])}
	if from+100 < len(all) {
		page.Next = strconv.Itoa(from + 100)
	}
	return page
}

var errNotStored = monitor.Classed(monitor.ErrNotFound, fmt.Errorf("that is not indexed"))

func (f *fake) Catalog(context.Context) (monitor.Catalog, error) { return f.Rowed.Tables, f.err }
func (f *fake) Uptime(context.Context) (monitor.Uptime, error)   { return f.Rowed.Votes, f.err }

func (f *fake) ValidatorDays(context.Context, string) ([]monitor.ValidatorDay, error) {
	return []monitor.ValidatorDay{{Date: "2026-03-13", Signed: 14_400}, {Date: "2026-03-14", Signed: 5630, Missed: 36}}, f.err
}

func (f *fake) Blocks(_ context.Context, after string) (monitor.Page[monitor.BlockSummary], error) {
	return pageOf(f.Rowed.Headers, after), f.err
}

func (f *fake) Block(_ context.Context, height int64) (monitor.Block, error) {
	for _, b := range f.Rowed.Headers {
		if b.Height == height {
			return monitor.Block{BlockSummary: b, Missed: []string{"Obsidian"}[:b.Absent]}, f.err
		}
	}
	return monitor.Block{}, errNotStored
}

// Transactions searches for a hash a page at a time, as where no index has it.
func (f *fake) Transactions(_ context.Context, q monitor.TxQuery) (monitor.Page[monitor.TxSummary], error) {
	other := func(tx monitor.TxSummary) bool {
		return tx.Height != cmp.Or(q.Height, tx.Height) || tx.Hash != cmp.Or(q.Hash, tx.Hash) || tx.Who != cmp.Or(q.Address, tx.Who)
	}
	if q.Hash == "" {
		return pageOf(slices.DeleteFunc(slices.Clone(f.Rowed.Txs), other), q.After), f.err
	}
	f.searches++
	page := pageOf(f.Rowed.Txs, q.After)
	page.Items, page.Searched = slices.DeleteFunc(page.Items, other), 4_000_000
	return page, f.err
}

func (f *fake) Transaction(_ context.Context, key monitor.TxKey) (monitor.Tx, error) {
	tx := f.Rowed.Tx
	for _, tx.TxSummary = range f.Rowed.Txs {
		if tx.TxKey == key {
			return tx, f.err
		}
	}
	return tx, errNotStored
}

func (f *fake) Rows(_ context.Context, q monitor.RowQuery) (monitor.RowPage, error) {
	f.rowQuery = q
	if strings.HasPrefix(q.Filter, "bad=") {
		return monitor.RowPage{}, monitor.Classed(monitor.ErrInvalid, fmt.Errorf("there is no column %q", "bad"))
	}
	page := f.Rowed.Table
	page.Page = pageOf(page.Items, q.After)
	return page, f.err
}

func (f *fake) UsageHistory(_ context.Context, q monitor.UsageQuery) (monitor.UsageHistory, error) {
	history := monitor.UsageHistory{Days: f.Stored.Days[len(f.Stored.Days)/2:], Partners: f.Stored.TopChains}
	if q.Chain != "" {
		history.Partners = f.Stored.TopProviders
	}
	return history, f.err
}
