package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// judgement finds the problems of the process as a whole, at one moment.
type judgement struct {
	*monitor.Status
	limits Limits
	marks  marks
	known  map[monitor.ProblemID]monitor.Problem // as of the last sample
}

func (j judgement) problems() []monitor.Problem {
	causes := slices.Concat(j.database(), j.noNodes(), j.standingState())
	stalls := j.stalls()
	if len(causes) > 0 || j.State == monitor.Starting || j.State == monitor.Draining {
		// These explain a stall, so it is no news. One that came before them is not over, though.
		stalls = slices.DeleteFunc(stalls, func(p monitor.Problem) bool { return j.known[p.ID()].Kind == "" })
	}
	return slices.Concat(causes, stalls, j.deadLetters())
}

// standing returns the problems of the last sample, in a steady order.
func (j judgement) standing() []monitor.Problem {
	return slices.SortedFunc(maps.Values(j.known), func(a, b monitor.Problem) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
	})
}

func problem(kind monitor.ProblemKind, advice, format string, args ...any) []monitor.Problem {
	return []monitor.Problem{{Kind: kind, Text: fmt.Sprintf(format, args...), Advice: advice}}
}

func (j judgement) age(of time.Time) time.Duration { return j.At.Sub(of).Round(time.Second) }

// tooLongAgo reports whether a known moment lies further back than anything may stand still.
func (j judgement) tooLongAgo(moment time.Time) bool {
	return !moment.IsZero() && j.At.Sub(moment) > j.limits.Stall
}

func (j judgement) database() []monitor.Problem {
	switch {
	case j.Database.Error != "":
		return problem(monitor.DatabaseAway, "check PostgreSQL, and work resumes by itself", "the database is away: %s", j.Database.Error)
	case j.State == monitor.Waiting && strings.HasPrefix(j.Reason, "the database"):
		return problem(monitor.DatabaseRefuses, "check its disk and that it is the primary, and work resumes by itself", "%s", j.Reason)
	}
	return nil
}

func (j judgement) noNodes() []monitor.Problem {
	if !j.Process.Blocks || j.State == monitor.Done {
		return nil
	}
	var states []string
	for _, e := range j.Endpoints {
		switch {
		case e.Wallet:
		case e.InUse(), e.Health == monitor.Probing && j.State == monitor.Starting:
			return nil
		default:
			states = append(states, strings.TrimSuffix(fmt.Sprintf("%s is %s (%s)", e.Name, e.Health, e.Reason), " ()"))
		}
	}
	if len(states) == 0 {
		return nil
	}
	return problem(monitor.NoNodes, "check the nodes, or add another", "no node answers: %s", strings.Join(states, "; "))
}

// standingState finds a pause or a start that has gone on for too long.
func (j judgement) standingState() []monitor.Problem {
	since := j.marks.stateSince
	if j.State != j.marks.state || !j.tooLongAgo(since) {
		return nil
	}
	switch j.State {
	case monitor.Paused:
		return problem(monitor.LongPause, "basalt resume goes on", "indexing has been paused for %s", j.age(since))
	case monitor.Starting:
		return problem(monitor.SlowStart, "the log says what it waits for", "still starting after %s: %s", j.age(since), j.Reason)
	default:
		return nil
	}
}

func (j judgement) stalls() []monitor.Problem {
	if !j.Process.Blocks || j.State == monitor.Done {
		return nil
	}
	const advice = "the log and the endpoints' errors say what it waits for"
	c := j.Chain
	atWork := j.State != monitor.Paused && j.State != monitor.Benchmarking && j.At.Sub(j.marks.heldAt) > j.limits.Stall
	hasHistory := j.State == monitor.Backfilling || j.State == monitor.Waiting
	historyStands := atWork && hasHistory && j.tooLongAgo(j.marks.historyAt)
	backfill := strings.TrimSuffix(fmt.Sprintf("the backfill has stored nothing for %s: %s", j.age(j.marks.historyAt), j.Reason), ": ")

	if c.End > 0 {
		if historyStands {
			return problem(monitor.IndexingStalled, advice, "%s", backfill)
		}
		return nil
	}
	var found []monitor.Problem
	// A node that is catching up has an old tip too, but one that moves.
	if j.tooLongAgo(c.TipTime) && j.At.Sub(c.TipMovedAt) > j.limits.Stall {
		found = problem(monitor.TipStalled, "the chain has halted, or every node has stopped following it", "the tip has stalled: block %d is %s old", c.Tip, j.age(c.TipTime))
	}
	switch {
	case c.Lag > 0 && atWork && j.tooLongAgo(c.AdvancedAt):
		found = append(found, problem(monitor.IndexingStalled, advice, "indexing has stalled %d blocks below the tip for %s", c.Lag, j.age(c.AdvancedAt))...)
	case historyStands:
		found = append(found, problem(monitor.BackfillStalled, advice, "%s", backfill)...)
	}
	if c.Lag > j.limits.Lag && j.State != monitor.Paused && j.marks.lagging(j.At) {
		found = append(found, problem(monitor.Lagging, advice, "indexing is %s behind the tip", monitor.Counted(c.Lag, "block"))...)
	}
	return found
}

func (j judgement) deadLetters() []monitor.Problem {
	open := j.Dead.Open()
	if open == 0 {
		return nil
	}
	found := problem(monitor.OpenDeadLetters, "basalt dead list gives the causes", "%s: %s retrying, %s permanent",
		monitor.Counted(open, "dead letter"), monitor.Grouped(j.Dead.Retrying), monitor.Grouped(j.Dead.Permanent))
	found[0].Since = j.marks.lettersSince
	return found
}
