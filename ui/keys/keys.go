// Package keys is the one table of key bindings. Dispatch, the footer, the help
// screen and docs/keys.md all read it.
package keys

import (
	"slices"
	"strings"
)

// Scope is where a binding applies. Its value is its heading in the help.
type Scope string

// The scopes, in the order of the documentation.
const (
	Everywhere Scope = "Everywhere"
	Lists      Scope = "Lists"
	Coverage   Scope = "Coverage"
	Endpoints  Scope = "Endpoints"
	Endpoint   Scope = "One endpoint"
	Dead       Scope = "Dead letters"
	Benchmark  Scope = "Benchmark"
	Data       Scope = "Data"
	Sinks      Scope = "Sinks, on the Data tab"
	Wallets    Scope = "Wallets"
	Wallet     Scope = "One wallet or owner"
	Correcting Scope = "A correction"
	Log        Scope = "Log"
	Explore    Scope = "Explore"
	TxList     Scope = "A block or an address"
	Tree       Scope = "A transaction or a validator"
	Rows       Scope = "A table's rows"
	Overview   Scope = "The overview"
	Question   Scope = "Questions"
	Review     Scope = "A change to the config file"
	Leaving    Scope = "On quitting"
	Commands   Scope = "The command line"
	Typing     Scope = "While typing"
)

// Action is what a key asks for. Each scope gives it its own meaning.
type Action int

// The actions.
const (
	None Action = iota
	Quit
	Help
	GoToTab
	NextTab
	PrevTab
	Freeze
	Pause
	Redraw
	Suspend

	Up
	Down
	PageUp
	PageDown
	First
	Last
	Left
	Right
	FarLeft
	FarRight
	Next
	Prev
	Open
	Back
	Filter
	Mark
	More
	Less
	Reset
	Cycle
	Copy

	Jump
	Queue
	Disable
	Enable
	Probe
	Workers
	Retry
	RetryAll
	Dismiss
	DismissAll
	Start
	Cancel
	Apply
	ExportJSON
	ExportCSV
	Add
	Follow
	Remove
	Blacklist
	Assign
	Group
	Reverse
	Correct
	Undo
	Browse
	Letters
	Parent
	CommandLine
	Detach
	Instances
	Reload
	Save
)

// Binding ties keys, by Bubble Tea's names for them, to an action.
type Binding struct {
	Action Action
	Keys   []string
	Help   string
	// Hint puts the binding in the footer. Neighbours with one hint share an entry.
	Hint string
	// Command is set where the key changes the process, which a read-only view cannot.
	Command bool
}

// In lists the bindings of a scope, the most useful first.
func In(scope Scope) []Binding {
	return table[slices.IndexFunc(table, func(s section) bool { return s.scope == scope })].bindings
}

// Find gives the binding of a key in the first of the scopes that has one.
func Find(key string, scopes ...Scope) (Binding, bool) {
	for _, scope := range scopes {
		for _, b := range In(scope) {
			if slices.Contains(b.Keys, key) {
				return b, true
			}
		}
	}
	return Binding{}, false
}

var keyCaps = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", " ": "space"}

// Caps gives the keys as they are printed on a keyboard.
func (b Binding) Caps() []string {
	if b.Action == GoToTab {
		return []string{b.Keys[0] + "-" + b.Keys[len(b.Keys)-1]}
	}
	caps := slices.Clone(b.Keys)
	for i, k := range caps {
		if c, ok := keyCaps[k]; ok {
			caps[i] = c
		}
	}
	return caps
}

// Hint is one entry of the footer.
type Hint struct{ Keys, Text string }

// Hints lists the footer's entries for a scope.
func Hints(scope Scope, readOnly bool) []Hint {
	var hints []Hint
	for _, b := range In(scope) {
		switch n := len(hints); {
		case b.Hint == "" || b.Command && readOnly:
		case n > 0 && hints[n-1].Text == b.Hint:
			hints[n-1].Keys += "/" + b.Caps()[0]
		default:
			hints = append(hints, Hint{b.Caps()[0], b.Hint})
		}
	}
	return hints
}

// Markdown writes the key reference.
func Markdown() string {
	var md strings.Builder
	md.WriteString("# Keys\n\n`?` shows the keys of the tab in view. Keys marked * change the running process, and are refused in a\n" +
		"read-only view. `make keys` writes this page from the table in `ui/keys`.\n")
	for _, s := range table {
		md.WriteString("\n## " + string(s.scope) + "\n\n| Key | Does |\n|---|---|\n")
		for _, b := range s.bindings {
			help := b.Help
			if b.Command {
				help += " *"
			}
			md.WriteString("| `" + strings.Join(b.Caps(), "` `") + "` | " + help + " |\n")
		}
	}
	return md.String()
}
