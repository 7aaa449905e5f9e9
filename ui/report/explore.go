package report

import (
	"cmp"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/outline"
)

// Transaction is the report of the tx command: all that the console shows, unfolded.
func Transaction(tx monitor.Tx) string {
	facts := [][]string{{"Hash", tx.Hash}, {"Height", format.Int(tx.Height)}, {"Time", outline.Time(tx.Time) + " UTC"}}
	if r := tx.Result; r != nil {
		facts = append(facts, []string{"Result", outline.Outcome(*r).String()}, []string{"Gas", outline.Gas(*r)},
			[]string{"Fee", outline.Fee(*r)}, []string{"Signers", strings.Join(r.Signers, ", ")})
	}
	var out strings.Builder
	out.WriteString(Table(facts))
	for _, section := range outline.Transaction(tx) {
		out.WriteString("\n")
		writeNode(&out, section, "")
	}
	return out.String()
}

func writeNode(out *strings.Builder, n *outline.Node, indent string) {
	out.WriteString(indent + draw.Join(draw.Space(2), n.Label, draw.Plain.S(n.Value), n.Note).String() + "\n")
	for _, child := range n.Children {
		writeNode(out, child, indent+"  ")
	}
}

// History is the report of the address command.
func History(txs []monitor.TxSummary) string {
	rows := [][]string{{"HEIGHT", "TIME (UTC)", "HASH", "WHAT", ""}}
	for _, tx := range txs {
		hash, failure, memo := tx.Hash, "", ""
		if tx.OfBlock {
			hash = "(the block's own events)"
		}
		if r := tx.Result; r != nil {
			memo = r.Memo
			if r.Code != 0 {
				failure = outline.Outcome(*r).String()
			}
		}
		rows = append(rows, []string{format.Int(tx.Height), outline.Time(tx.Time), hash, outline.Deed(tx).String(), cmp.Or(failure, memo)})
	}
	return Table(rows)
}
