// Package yamledit sets keys and adds list items in the text of a YAML file. It touches only the
// lines that must change, so comments, order, blank lines and quoting stay as they were.
//
// It follows the parser's positions and does not reason about anchors, so the caller should read
// the result back and check that it says what was meant.
package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const byteOrderMark = "\ufeff"

// Document is a file's text, with the edits made so far.
type Document struct {
	mark, newline string
	lines         []line
}

type line struct {
	text  string
	was   string // before any edit
	added bool
}

// Open takes the text of a file, which may be empty.
func Open(data []byte) (*Document, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("it is not UTF-8")
	}
	d := &Document{newline: "\n"}
	text, marked := strings.CutPrefix(string(data), byteOrderMark)
	if marked {
		d.mark = byteOrderMark
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	for l := range strings.Lines(text) {
		l = strings.TrimRight(l, "\r\n")
		if strings.ContainsAny(l, "\r\u0085\u2028\u2029") { // the parser would count them as lines
			return nil, errors.New("it has line breaks other than LF and CRLF")
		}
		d.lines = append(d.lines, line{text: l, was: l})
	}
	return d, nil
}

// Bytes returns the text.
func (d *Document) Bytes() []byte {
	text := []byte(d.mark)
	for _, l := range d.lines {
		text = append(text, l.text+d.newline...)
	}
	return text
}

// Diff lists the lines that have changed, marked with - and +, each run under its line number.
// It has no unchanged line, since any of them may hold a password.
func (d *Document) Diff() (diff []string) {
	inRun := false
	for i, l := range d.lines {
		changed := l.added || l.text != l.was
		if changed && !inRun {
			diff = append(diff, fmt.Sprintf("@@ line %d", i+1))
		}
		if changed && !l.added {
			diff = append(diff, "-"+l.was)
		}
		if changed {
			diff = append(diff, "+"+l.text)
		}
		inRun = changed
	}
	return diff
}

// Set gives the key at path a value that needs no quotes. Each part of path is a key or, in a list,
// a position among the items that are not null. Keys that are missing are added.
func (d *Document) Set(path []string, value string) error {
	at, err := d.find(path)
	switch {
	case err != nil:
		return err
	case len(at.missing) > 0 || isNull(at.node):
		return d.grow(at, entry{flow: value})
	case at.node.Kind != yaml.ScalarNode && at.node.Kind != yaml.AliasNode:
		return fmt.Errorf("%s holds more than one value", strings.Join(path, "."))
	}
	return d.replace(at.node, value)
}

// Append adds an item to the list at path, which it makes if need be. The item is YAML as it would
// stand after the dash, on one line or several, without indentation of its own.
func (d *Document) Append(path []string, item string) error {
	flow, err := onOneLine(item)
	if err != nil {
		return err
	}
	block := indented(strings.Split(strings.TrimRight(item, "\n"), "\n"), 2)
	block[0] = "- " + block[0][2:]
	at, err := d.find(path)
	switch {
	case err != nil:
		return err
	case len(at.missing) > 0 || isNull(at.node):
		return d.grow(at, entry{flow: "[" + flow + "]", block: block})
	case at.node.Kind != yaml.SequenceNode:
		return fmt.Errorf("%s is not a list that is written out there", strings.Join(path, "."))
	case isFlow(at.node):
		return d.addToFlow(at.node, flow)
	}
	d.addToBlock(at, block)
	return nil
}

// place is as far as a path leads.
type place struct {
	node, parent *yaml.Node // node is nil in a file without values
	key          *yaml.Node // whose value node is, if any
	next         *yaml.Node // what follows node and all that it holds, if anything
	missing      []string   // the rest of the path
}

func (d *Document) find(path []string) (at place, err error) {
	var file yaml.Node
	if err := yaml.Unmarshal(d.Bytes()[len(d.mark):], &file); err != nil {
		return at, err
	}
	at.missing = path
	if len(file.Content) == 0 || isNull(file.Content[0]) {
		return at, nil
	}
	at.node = file.Content[0]
	for len(at.missing) > 0 && !isNull(at.node) {
		i, err := child(at.node, at.missing[0])
		if err != nil {
			return at, fmt.Errorf("%s %w", strings.Join(path[:len(path)-len(at.missing)], "."), err)
		} else if i < 0 {
			break
		}
		inside := at.node.Content
		at = place{node: inside[i], parent: at.node, next: at.next, missing: at.missing[1:]}
		if at.parent.Kind == yaml.MappingNode {
			at.key = inside[i-1]
		}
		if i+1 < len(inside) {
			at.next = inside[i+1]
		}
	}
	return at, nil
}

// child returns the index in n.Content of the value that name leads to, or -1 for a key that is missing.
func child(n *yaml.Node, name string) (int, error) {
	switch n.Kind {
	case yaml.MappingNode:
		for i := 0; i < len(n.Content); i += 2 {
			if n.Content[i].Value == name {
				return i + 1, nil
			}
		}
		return -1, nil
	case yaml.SequenceNode:
		items := slices.DeleteFunc(slices.Clone(n.Content), isNull)
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(items) {
			return slices.Index(n.Content, items[i]), nil
		}
		return 0, errors.New("has no item " + name)
	case yaml.AliasNode:
		return 0, errors.New("is an alias, which other keys may share")
	}
	return 0, errors.New("holds no keys")
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func isFlow(n *yaml.Node) bool { return n != nil && n.Style&yaml.FlowStyle != 0 }

// onOneLine rewrites YAML in braces and brackets, without its comments.
func onOneLine(text string) (string, error) {
	var file yaml.Node
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return "", err
	}
	var flatten func(*yaml.Node)
	flatten = func(n *yaml.Node) {
		n.HeadComment, n.LineComment, n.FootComment = "", "", ""
		if n.Kind != yaml.ScalarNode {
			n.Style = yaml.FlowStyle
		}
		for _, inner := range n.Content {
			flatten(inner)
		}
	}
	flatten(&file)
	flow, err := yaml.Marshal(&file)
	return strings.TrimSpace(string(flow)), err
}
