package ui

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/tab/coverage"
	"github.com/basalt-indexer/basalt/ui/tab/explore"
)

// entry is one command of the command line.
type entry struct {
	name, usage, summary string
	// choices are what its first argument is likely to be.
	choices []string
	run     func(words []string) error
	// brief is set if its name may be cut short, which is only so for what changes nothing.
	brief bool
}

// entries are the tabs, the look-ups, every action of the table, and the ways out.
func (m *model) entries() (all []entry) {
	bare := func(name, summary string, do func()) entry {
		return entry{name: name, summary: summary, brief: true, run: func(words []string) error {
			if len(words) > 0 {
				return m.unknown(name + " " + words[0])
			}
			do()
			return nil
		}}
	}
	ways := []entry{m.contextEntry(), bare("help", "Show the keys", m.toggleHelp), bare("quit", "Quit, asking first if that stops indexing", m.askToLeave)}
	if m.overview.shown {
		return ways
	}
	for i, t := range m.tabs {
		all = append(all, bare(strings.ToLower(strings.Fields(t.name)[0]), "Go to the "+t.name+" tab", func() { m.show(i) }))
	}
	find := func(words []string) error { return m.find(strings.Join(words, " ")) }
	all = append(all,
		entry{name: "block", usage: "HEIGHT", summary: "Open a block", run: find},
		entry{name: "tx", usage: "HASH", summary: "Open a transaction", run: find},
		entry{name: "address", usage: "ADDRESS", summary: "Open an address's history", run: find},
		entry{name: "rows", usage: "TABLE [FILTER]", summary: "Open a table's rows", choices: m.explorer().TableNames(), run: m.openRows})
	for _, action := range ops.Actions {
		e := entry{name: action.Name, usage: action.Usage(), summary: action.Summary, run: func(words []string) error { return m.order(action, words) }}
		if action.On == ops.Endpoints {
			for _, endpoint := range m.env.Endpoints {
				e.choices = append(e.choices, endpoint.Name)
			}
		}
		all = append(all, e)
	}
	return append(all, ways...)
}

func (m *model) explorer() *explore.Tab { return m.tabs[exploreTab].Tab.(*explore.Tab) }

func (m *model) openCommandLine() {
	if m.opts.BenchmarkOnly {
		m.Refuse("Only the benchmark runs here, so there is no command line.")
		return
	}
	m.help = nil
	placeholder := "a tab, a command, a height, a hash or an address"
	if m.overview.shown {
		placeholder = "a command"
	}
	if m.opts.Instances != nil { // for the names that ctx completes
		m.overview.list.Ask(m, struct{}{})
	}
	m.Ask(tab.Prompt{Placeholder: placeholder, Accept: m.execute})
	m.prompt.suggest = m.suggest
}

var wordForm = regexp.MustCompile(`"[^"]*"|\S+`)

func (m *model) execute(line string) error {
	words := wordForm.FindAllString(line, -1)
	if len(words) == 0 {
		return nil
	}
	all := m.entries()
	for n := min(len(words), 2); n > 0; n-- {
		name := strings.ToLower(strings.Join(words[:n], " "))
		if i := slices.IndexFunc(all, func(e entry) bool { return e.name == name }); i >= 0 {
			return all[i].run(words[n:])
		}
	}
	if !m.overview.shown {
		if heights, ok := m.tabs[m.active].Tab.(*coverage.Tab); ok && heights.GoTo(line) == nil {
			return nil
		}
		if err := m.find(line); !errors.Is(err, monitor.ErrNoLookup) {
			return err
		}
	}
	for _, e := range all {
		if offered := m.suggest(line); e.brief && len(offered) > 0 && offered[0].text == e.name {
			return e.run(nil)
		}
	}
	return m.unknown(line)
}

func (m *model) unknown(line string) error {
	line = strings.ToLower(line)
	nearest := slices.MinFunc(m.entries(), func(a, b entry) int { return text.EditDistance(line, a.name) - text.EditDistance(line, b.name) })
	return fmt.Errorf("there is no command %.40q; tab completes one, and the nearest is %q", line, nearest.name)
}

func (m *model) find(typed string) error {
	err := m.explorer().Find(typed)
	if err == nil {
		m.show(exploreTab)
	}
	return err
}

func (m *model) openRows(words []string) error {
	if len(words) == 0 {
		return errors.New("want rows TABLE [FILTER]; tab lists the tables")
	}
	m.follow(tab.Link{Table: words[0], Filter: strings.Join(words[1:], " ")})
	return nil
}

// asksFirst are the commands that change or send many rows. So does a verify that repairs.
var asksFirst = []monitor.Op{
	monitor.RetryDead, monitor.DismissDead, monitor.Reindex, monitor.RewindSink, monitor.SkipSink,
	monitor.RemoveWallet, monitor.BlacklistWallet, monitor.ReindexWallets, monitor.RebuildWallets,
}

func (m *model) order(action ops.Action, words []string) error {
	typed := strings.Join(append([]string{action.Name}, words...), " ")
	if action.On != ops.DeadLetters { // in whose filter the quotes have a meaning
		for i := range words {
			words[i] = strings.Trim(words[i], `"`)
		}
	}
	cmd, err := action.Parse(words)
	switch {
	case err != nil:
		return err
	case m.env.Process.ReadOnly:
		m.Refuse(readOnlyRefusal)
	case slices.Contains(asksFirst, cmd.Op) || cmd.Repair:
		m.Confirm(typed+"?", action.Summary+".", func() { m.Do(cmd) })
	default:
		m.Do(cmd)
	}
	return nil
}

// suggestion is a whole line that the typed one may become.
type suggestion struct{ text, usage, summary string }

func (m *model) suggest(typed string) (found []suggestion) {
	typed = strings.ToLower(strings.TrimLeft(typed, " "))
	for _, e := range m.entries() {
		argument, named := strings.CutPrefix(typed, e.name+" ")
		before := len(found)
		for _, choice := range e.choices {
			if named && strings.HasPrefix(strings.ToLower(choice), argument) {
				found = append(found, suggestion{text: e.name + " " + quoted(choice)})
			}
		}
		switch {
		case strings.HasPrefix(e.name, typed):
			found = append(found, suggestion{e.name, e.usage, e.summary})
		case named && len(found) == before && e.usage != "": // only a reminder of what it takes
			found = append(found, suggestion{usage: e.name + " " + e.usage, summary: e.summary})
		}
	}
	return found
}

func quoted(word string) string {
	if strings.Contains(word, " ") {
		return `"` + word + `"`
	}
	return cmp.Or(word, `""`)
}
