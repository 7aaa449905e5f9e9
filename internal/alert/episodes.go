package alert

import (
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// settleTime is how long a problem must stay away to have cleared, so that one that comes and
// goes makes one alert.
const settleTime = 10 * time.Second

var (
	// These have lasted by the time that they are problems, so alerts.after does not delay them further.
	alreadyLasted = []monitor.ProblemKind{
		monitor.TipStalled, monitor.IndexingStalled, monitor.BackfillStalled, monitor.LongPause, monitor.SlowStart, monitor.Rewound,
	}
	// These can happen anew while they last, which moves their Since.
	recurring = []monitor.ProblemKind{monitor.OpenDeadLetters, monitor.Rewound}
)

// episode is one problem, from when it was first seen until it has cleared.
type episode struct {
	problem   monitor.Problem // as last seen
	began     time.Time
	lastSeen  time.Time
	announced bool
	recalled  bool // from an earlier process, and not yet seen by this one
}

type episodes []*episode

// update takes the problems of the moment, and returns the messages that are due.
func (es *episodes) update(s monitor.Status, after time.Duration) (news []Message) {
	for _, p := range s.ProblemsFrom(monitor.Failure) {
		e := es.of(p)
		e.see(p, s.At)
		wait := after
		if slices.Contains(alreadyLasted, p.Kind) {
			wait = min(after, settleTime)
		}
		if !e.announced && s.At.Sub(e.began) >= wait {
			e.announced = true
			news = append(news, e.message(Firing, s))
		}
	}
	var lasting episodes
	for _, e := range *es {
		if (e.recalled || e.announced) && s.State == monitor.Starting {
			e.lastSeen = s.At // it is too soon to tell, also after a reload
		}
		gone := s.At.Sub(e.lastSeen)
		switch {
		case gone == 0 || gone < settleTime && (after > 0 || e.recalled):
			lasting = append(lasting, e)
		case e.announced:
			news = append(news, e.message(Resolved, s))
		}
	}
	*es = lasting
	return news
}

// of returns a problem's episode, and begins one if it has none.
func (es *episodes) of(p monitor.Problem) *episode {
	for _, e := range *es {
		if e.problem.ID() == p.ID() {
			return e
		}
	}
	e := &episode{problem: p, began: p.Since}
	*es = append(*es, e)
	return e
}

func (e *episode) see(p monitor.Problem, now time.Time) {
	anew := slices.Contains(recurring, p.Kind) && !e.recalled && p.Since.Sub(e.problem.Since) > time.Minute
	if anew {
		e.began = p.Since
		e.announced = false
	}
	e.problem = p
	e.lastSeen = now
	e.recalled = false
}

// open returns a message for each alert that has been announced and has not cleared.
func (es *episodes) open(s monitor.Status) (messages []Message) {
	for _, e := range *es {
		if e.announced {
			messages = append(messages, e.message(Firing, s))
		}
	}
	return messages
}

func (e *episode) message(status Status, s monitor.Status) Message {
	m := Message{Status: status, Problem: e.problem, Instance: s.Process.Instance, ChainID: s.Chain.ID, Host: s.Process.Host, At: s.At.UTC()}
	m.Since = e.began.UTC()
	if status == Resolved {
		m.At = e.lastSeen.UTC()
	}
	return m
}
