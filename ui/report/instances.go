package report

import (
	"cmp"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/format"
)

// Sighting is what came of asking an instance for its status.
type Sighting struct {
	monitor.Instance
	Status  monitor.Status
	Failure error // if set, Status is not to be shown
}

// Healthy reports whether it runs, and does not need its operator.
func (s Sighting) Healthy() bool { return s.Failure == nil && len(s.Status.Unhealthy()) == 0 }

// InstanceLine is a Sighting in a few words. A figure that does not apply is a dash.
type InstanceLine struct{ State, Chain, Tip, Lag, Indexed, Speed, Dead, Note string }

// Line sums it up. Of several handlers it shows the one furthest behind.
func (s Sighting) Line() InstanceLine {
	const none = format.Unknown
	line := InstanceLine{State: "stopped", Chain: none, Tip: none, Lag: none, Indexed: none, Speed: none, Dead: none}
	switch {
	case s.Stopped():
		return line
	case s.Failure != nil:
		line.State, line.Note = "no answer", s.Failure.Error()
		return line
	}
	status := s.Status
	line.State = string(status.Shown())
	line.Dead = format.Int(status.Dead.Open())
	if status.Process.Wallets {
		line.Chain = format.Count(status.Wallets.Total, "wallet")
		line.Indexed = format.Int(status.Wallets.Synced) + "/" + format.Int(status.Wallets.Total)
	}
	if status.Process.Blocks && len(status.Handlers) > 0 {
		percent, eta := furthestBehind(status.Handlers)
		line.Chain = cmp.Or(status.Chain.ID, none)
		line.Tip = format.Height(status.Chain.Tip)
		line.Lag = format.Int(status.Chain.Lag)
		line.Indexed = format.Percent(percent)
		line.Speed = format.Rate(status.Rates.Blocks)
		if eta > 0 {
			line.Note = format.Duration(eta) + " left"
		}
	}
	if problems := status.AllProblems(); len(problems) > 0 {
		line.Note = problems[0].Text
	}
	return line
}

// Instances is the report of status -all.
func Instances(all []Sighting) string {
	if len(all) == 0 {
		return "Nothing runs here, and there is no instance or saved remote.\n"
	}
	rows := [][]string{{"NAME", "STATE", "CHAIN", "TIP", "LAG", "INDEXED", "DEAD", "WHERE", ""}}
	for _, s := range all {
		where := "here"
		if s.Remote {
			where = s.Where
		}
		line := s.Line()
		rows = append(rows, []string{s.Name, line.State, line.Chain, line.Tip, line.Lag, line.Indexed, line.Dead, where, line.Note})
	}
	return Table(rows)
}
