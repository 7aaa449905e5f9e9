package yamledit

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// entry is a value in the two ways of writing it. One without block stands on its key's line.
type entry struct {
	flow  string
	block []string
}

// under returns the mapping that has e under key.
func (e entry) under(key string) entry {
	block := []string{key + ": " + e.flow}
	if e.block != nil {
		block = append([]string{key + ":"}, indented(e.block, 2)...)
	}
	return entry{flow: "{" + key + ": " + e.flow + "}", block: block}
}

func indented(lines []string, by int) []string {
	moved := make([]string, len(lines))
	for i, l := range lines {
		moved[i] = strings.Repeat(" ", by) + l
	}
	return moved
}

// grow writes the keys that a place lacks, with the value under them.
func (d *Document) grow(at place, value entry) error {
	for _, key := range slices.Backward(at.missing) {
		value = value.under(key)
	}
	switch {
	case at.node == nil:
		d.insert(len(d.lines), value.block)
	case isNull(at.node) && (isFlow(at.parent) || value.block == nil):
		return d.replace(at.node, value.flow)
	case isNull(at.node):
		d.insert(at.node.Line, indented(value.block, at.key.Column+1))
		return d.replace(at.node, "")
	case isFlow(at.node):
		return d.addToFlow(at.node, value.flow[1:len(value.flow)-1])
	default:
		d.addToBlock(at, value.block)
	}
	return nil
}

func (d *Document) insert(before int, texts []string) {
	for i, text := range texts {
		d.lines = slices.Insert(d.lines, before+i, line{text: text, added: true})
	}
}

// cut splits a node's line where the node begins.
func (d *Document) cut(n *yaml.Node) (before, from string) {
	text := []rune(d.lines[n.Line-1].text)
	column := min(n.Column-1, len(text))
	return string(text[:column]), string(text[column:])
}

// replace writes value in place of a scalar or an alias.
func (d *Document) replace(n *yaml.Node, value string) error {
	written := n.Value
	switch {
	case n.Kind == yaml.AliasNode:
		written = "*" + written
	case n.Style&yaml.DoubleQuotedStyle != 0:
		written = `"` + written + `"`
	case n.Style&yaml.SingleQuotedStyle != 0:
		written = "'" + written + "'"
	}
	before, from := d.cut(n)
	after, found := strings.CutPrefix(from, written)
	switch {
	case !found || n.Anchor != "":
		return fmt.Errorf("the value on line %d has an anchor, a tag or an escape", n.Line)
	case value == "":
		before = strings.TrimRight(before, " ")
	case strings.HasSuffix(before, ":"):
		before += " "
	}
	d.lines[n.Line-1].text = before + value + after
	return nil
}

// addToBlock puts lines at the end of a mapping or a list that has a line for each entry.
// Comments that follow stay below, unless they are indented as a part of the last entry.
func (d *Document) addToBlock(at place, block []string) {
	first := at.node.Content[0]
	indent := first.Column - 1
	if at.node.Kind == yaml.SequenceNode {
		indent = indentOf(d.lines[d.dashLine(first)].text)
	}
	end := len(d.lines)
	if at.next != nil {
		end = at.next.Line - 1
	}
	for ; end > first.Line; end-- {
		text := d.lines[end-1].text
		content := strings.TrimSpace(text)
		isAside := strings.HasPrefix(content, "#") && indentOf(text) <= indent
		if !isAside && !slices.Contains([]string{"", "-", "---", "..."}, content) {
			break
		}
	}
	if at.parent == nil && len(block) > 1 {
		block = append([]string{""}, block...) // a new section
	}
	d.insert(end, indented(block, indent))
}

// dashLine returns the index of the line with a list item's dash, which may be above the item.
func (d *Document) dashLine(item *yaml.Node) int {
	i := item.Line - 1
	for i > 0 && !strings.HasPrefix(strings.TrimSpace(d.lines[i].text), "-") {
		i--
	}
	return i
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

// addToFlow puts text after the last entry of a mapping in braces or a list in brackets.
func (d *Document) addToFlow(n *yaml.Node, text string) error {
	before, _ := d.cut(n)
	var scan flowScan
	for row, from := n.Line-1, len(before); row < len(d.lines); row, from = row+1, 0 {
		closed := scan.read(d.lines[row].text, row, from)
		if !closed {
			continue
		}
		switch scan.last {
		case '{', '[':
		case ',':
			text = " " + text
		default:
			text = ", " + text
		}
		l := &d.lines[scan.row]
		l.text = l.text[:scan.end] + text + l.text[scan.end:]
		return nil
	}
	return fmt.Errorf("the bracket on line %d is not closed", n.Line)
}

// flowScan looks for the bracket that closes the first one, past quotes and comments.
type flowScan struct {
	depth int
	quote byte // the one that is open
	// last is the latest character that was neither a space nor in a comment. It ends at end in line row.
	last     byte
	row, end int
}

// read scans a line from a byte on, and reports whether the closing bracket is in it.
func (s *flowScan) read(text string, row, from int) (closed bool) {
	for i := from; i < len(text); i++ {
		c := text[i]
		switch {
		case s.quote == '"' && c == '\\', s.quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case s.quote != 0:
			if c == s.quote {
				s.quote = 0
			}
		case c == ' ' || c == '\t':
			continue
		case c == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t'):
			return false
		case (c == '"' || c == '\'') && strings.IndexByte("{[,:", s.last) >= 0:
			s.quote = c
		case c == '{' || c == '[':
			s.depth++
		case c == '}' || c == ']':
			s.depth--
			if s.depth == 0 {
				return true
			}
		}
		s.last, s.row, s.end = c, row, i+1
	}
	return false
}
