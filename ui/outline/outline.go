// Package outline lays a transaction out as a tree, for the console to fold and the shell to print.
package outline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
)

// maxDepth is how deep JSON is unfolded. What lies below it is shown as it is written.
const maxDepth = 32

// Node is a line of a tree.
type Node struct {
	Label    draw.Line
	Value    string // not yet cleaned, and of any length
	Ink      draw.Ink
	Note     draw.Line // follows the value
	Children []*Node
	Open     bool
	// Link is the block, transaction or address that the value names; zero for none.
	Link monitor.TxQuery
	// JSON is what the node was made of, if it has children.
	JSON json.RawMessage
}

// Section is an open node with a heading.
func Section(title string, note draw.Line, children ...*Node) *Node {
	return &Node{Label: draw.Bold.S(title), Note: note, Children: children, Open: true}
}

// Text is a leaf, which links to what its value names.
func Text(label, value string) *Node {
	n := &Node{Label: draw.Dim.S(label), Value: value}
	if len(value) > 200 {
		return n
	}
	link, err := monitor.ParseLookup(value)
	if err == nil && (link.Height == 0 || label == "block_height") {
		n.Link = link
	}
	return n
}

// FromJSON unfolds a value, keeping the order of its keys.
func FromJSON(label string, value json.RawMessage) *Node { return unfold(label, value, 0) }

func unfold(label string, value json.RawMessage, depth int) *Node {
	in := json.NewDecoder(bytes.NewReader(value))
	in.UseNumber()
	first, err := in.Token()
	text, isText := first.(string)
	opening, nests := first.(json.Delim)
	switch {
	case isText && text != "":
		return Text(label, text)
	case err != nil || !nests || !in.More() || depth == maxDepth:
		n := Text(label, string(value))
		n.Ink = draw.Violet
		if first == nil || nests || isText {
			n.Ink = draw.Dim
		}
		return n
	}
	n := &Node{Label: draw.Plain.S(label), JSON: value}
	for in.More() {
		key := fmt.Sprint(len(n.Children))
		if opening == '{' {
			name, _ := in.Token() // a fault shows in the next call too
			key, _ = name.(string)
		}
		var child json.RawMessage
		if in.Decode(&child) != nil {
			break
		}
		if key == "@type" && json.Unmarshal(child, &n.Value) == nil {
			n.Ink = draw.Blue
			continue
		}
		n.Children = append(n.Children, unfold(key, child, depth+1))
	}
	if opening == '[' {
		n.Note = draw.Dim.F("[%s]", format.Int(len(n.Children)))
	}
	return n
}

// Transaction gives the sections below a transaction's Facts.
func Transaction(tx monitor.Tx) (sections []*Node) {
	if r := tx.Result; r != nil && r.Code != 0 {
		sections = append(sections, &Node{Label: (draw.Bad | draw.Bold).S("Error"), Value: r.Error, Ink: draw.Bad, Open: true})
	}
	if r := tx.Result; r != nil && r.Memo != "" {
		memo := Text("", r.Memo)
		memo.Label = draw.Bold.S("Memo")
		sections = append(sections, memo)
	}
	if r := tx.Result; r != nil {
		messages := Section("Messages", shown(int64(len(tx.Messages)), int64(r.Messages)))
		for _, m := range tx.Messages {
			messages.Children = append(messages.Children, message(m, len(tx.Messages) <= 3))
		}
		sections = append(sections, messages)
	}
	for _, stored := range tx.Events {
		table := Section(stored.Table, shown(int64(len(stored.Rows)), stored.Total))
		for i, row := range stored.Rows {
			table.Children = append(table.Children, storedRow(i, row, len(stored.Rows) == 1 && tx.Result == nil))
		}
		sections = append(sections, table)
	}
	if len(tx.Addresses) > 0 {
		addresses := Section("Addresses", draw.Dim.S(format.Int(len(tx.Addresses))))
		for _, address := range tx.Addresses {
			n := &Node{Value: address, Link: monitor.TxQuery{Address: address}}
			if tx.Result != nil && slices.Contains(tx.Result.Signers, address) {
				n.Note = draw.Dim.S("signer")
			}
			addresses.Children = append(addresses.Children, n)
		}
		sections = append(sections, addresses)
	}
	return sections
}

func shown(n, total int64) draw.Line {
	if n < total {
		return draw.Warn.F("%s of %s", format.Int(n), format.Int(total))
	}
	return draw.Dim.S(format.Int(total))
}

func message(m monitor.Message, open bool) *Node {
	n := &Node{}
	if m.Body != nil {
		n = FromJSON("", m.Body)
	}
	n.Label = draw.Cat(draw.Dim.F("%d ", m.Index), (draw.Accent | draw.Bold).S(ShortType(m.Type)))
	n.Value = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSuffix(m.Type, ShortType(m.Type)), "/"), ".")
	n.Ink = draw.Dim
	n.Open = open
	switch {
	case m.Abridged && m.Body != nil:
		n.Note = draw.Warn.F("▲ abridged from %s", format.Bytes(m.Bytes))
	case m.Abridged:
		n.Note = draw.Warn.F("▲ %s, too large to show", format.Bytes(m.Bytes))
	case m.Undecoded != "":
		n.Note = draw.Warn.S("▲ not decoded: " + m.Undecoded)
	case m.Body == nil:
		n.Note = draw.Dim.S("stored without its body")
	}
	return n
}

// storedRow leaves out what the whole transaction shares.
func storedRow(i int, row json.RawMessage, open bool) *Node {
	n := FromJSON(fmt.Sprint(i), row)
	n.Open = open
	var own, position []*Node
	for _, child := range n.Children {
		switch child.Label.String() {
		case "block_height", "tx_hash", "timestamp", "tx_code":
		case "event_type", "event_idx", "record_idx":
			position = append(position, child)
		default:
			own = append(own, child)
		}
	}
	n.Children = append(own, position...)
	return n
}

// ShortType is the last part of a message's type URL.
func ShortType(url string) string { return url[strings.LastIndexAny(url, "./")+1:] }
