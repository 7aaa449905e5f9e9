package census

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Write prints a table of the types as a comment, and then their declarations,
// so that all of it can go into a config file.
func Write(w io.Writer, types []*Type) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "# type\tin txs\tin blocks\tfirst at")
	for _, t := range types {
		fmt.Fprintf(out, "# %s\t%d\t%d\t%d\n", cmp.Or(text.Clean(t.Type), "(no type)"), t.InTxs, t.InBlocks, t.FirstHeight)
	}
	fmt.Fprintln(out, "\nevents:")
	// An event without a type is counted, but cannot be declared.
	types = slices.DeleteFunc(slices.Clone(types), func(t *Type) bool { return t.Type == "" })
	for _, declaration := range Declarations(types[:min(len(types), config.MaxEvents)], nil) {
		lead := "  - "
		for line := range strings.Lines(declaration) {
			fmt.Fprint(out, lead, line)
			lead = "    "
		}
	}
	if len(types) > config.MaxEvents {
		fmt.Fprintf(out, "  # A config takes %d declarations. Name a type to get the one for it.\n", config.MaxEvents)
	}
	return out.Flush()
}

// Declarations returns, for each type, the YAML of an item of the config's events list, without
// its dash. No name in them is that of a declared event.
func Declarations(types []*Type, declared []config.Event) (declarations []string) {
	tables := map[string]bool{}
	for _, e := range declared {
		tables[e.Name] = true
	}
	for _, t := range types {
		name := freeName(t.Type, "event_", func(name string) bool { return config.TableNameFree(name) && !tables[name] })
		tables[name] = true
		var declaration strings.Builder
		out := tabwriter.NewWriter(&declaration, 0, 0, 2, ' ', 0)
		t.declare(out, name)
		_ = out.Flush() // into memory
		declarations = append(declarations, declaration.String())
	}
	return declarations
}

func (t *Type) declare(out io.Writer, name string) {
	fmt.Fprintf(out, "name: %s\ntype: %s\n", name, scalar(t.Type))
	if t.InBlocks == 0 {
		fmt.Fprintln(out, "# tx_only: true  # faster, and right if blocks never emit it; none did here")
	}
	if t.Suffixed {
		fmt.Fprintln(out, "suffixed: true")
	} else if t.Repeated {
		fmt.Fprintln(out, "repeated: true  # some events repeat their keys; make a row for each repetition")
	}
	if len(t.Keys) > 0 {
		fmt.Fprintln(out, "columns:")
	}
	taken := map[string]bool{}
	for _, k := range t.Keys {
		inTable := func(name string) string { return config.EventColumn{Name: name, Type: k.Type}.SQLName() }
		column := freeName(k.Key, "attr_", func(name string) bool { return config.ColumnNameFree(inTable(name)) && !taken[inTable(name)] })
		taken[inTable(column)] = true
		key := ""
		if column != k.Key {
			key = ", key: " + scalar(k.Key)
		}
		unquote := ""
		if k.Unquote {
			unquote = ", unquote: true"
		}
		fmt.Fprintf(out, "  - {name: %s%s, type: %s%s}\t# %s\n", scalar(column), key, k.Type, unquote, k.Example)
	}
	if t.MoreKeys {
		fmt.Fprintln(out, "  # It has more keys than are listed: its keys may be data.")
	}
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	plainYAML = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_.]*$`)
)

// freeName turns a type or a key into an SQL name that free accepts.
func freeName(from, prefix string, free func(string) bool) string {
	words := wordStart.ReplaceAllString(strings.ReplaceAll(from, "QoS", "Qos"), "${1}_$2")
	base := strings.Trim(notInName.ReplaceAllString(strings.ToLower(words), "_"), "_")
	base = base[max(0, len(base)-(config.MaxEventName-len(prefix)-4)):] // the end says most
	if base == "" || base[0] < 'a' || !free(base) {
		base = prefix + base
	}
	name := base
	for n := 2; !free(name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

func scalar(s string) string {
	if plainYAML.MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.QuoteToASCII(s)
}
