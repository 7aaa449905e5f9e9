package monitor

import (
	"slices"
	"strings"
	"time"
)

// Problem is one thing that is wrong now. Status.Problems is the only account of health: the
// console, the status command, the page, the log, metrics, /readyz and alerts all show it.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	// Subject names the endpoint, handler or sink, where there can be several of the kind.
	Subject string `json:"subject,omitempty"`
	// The monitor sets Severity from the kind, and Since, if it is zero, to when it first saw the problem.
	Severity Severity  `json:"severity"`
	Since    time.Time `json:"since"`
	// Text and Advice are a sentence each, without a capital or a full stop.
	Text   string `json:"text"`
	Advice string `json:"advice,omitempty"`
}

// ProblemID tells a problem from all others that there are at the same time.
type ProblemID struct {
	Kind    ProblemKind
	Subject string
}

// ID returns the problem's identity, which stays while its text changes.
func (p Problem) ID() ProblemID { return ProblemID{p.Kind, p.Subject} }

func (p Problem) String() string { return strings.TrimSuffix(p.Text+"; "+p.Advice, "; ") }

// Severity is how much a problem matters.
type Severity string

// The severities, from the least.
const (
	Warning Severity = "warning" // shown and logged
	Failure Severity = "failure" // also raises an alert, and Basalt is not healthy
	Outage  Severity = "outage"  // also fails /readyz
)

// Rank orders severities: the worst is the highest.
func (s Severity) Rank() int { return slices.Index([]Severity{Warning, Failure, Outage}, s) }

// ProblemKind is a problem's name for programs. Kinds are only ever added.
type ProblemKind string

// The kinds of problem. docs/health.md says when each arises.
const (
	DatabaseAway    ProblemKind = "database_away"
	DatabaseRefuses ProblemKind = "database_refuses"
	NoNodes         ProblemKind = "no_nodes"
	TipStalled      ProblemKind = "tip_stalled"
	IndexingStalled ProblemKind = "indexing_stalled"
	LongPause       ProblemKind = "long_pause"

	SlowStart       ProblemKind = "slow_start"
	BackfillStalled ProblemKind = "backfill_stalled"
	Lagging         ProblemKind = "lag"
	OpenDeadLetters ProblemKind = "dead_letters"
	DiskFilling     ProblemKind = "disk_filling"
	DatabaseLocked  ProblemKind = "database_locked"
	Rewound         ProblemKind = "rewind"
	NodesDisagree   ProblemKind = "nodes_disagree"
	SinkDown        ProblemKind = "sink_down"

	EndpointDown    ProblemKind = "endpoint_down"
	EndpointHung    ProblemKind = "endpoint_hung"
	EndpointFailing ProblemKind = "endpoint_failing"
	NodeFrozen      ProblemKind = "node_frozen"
	NodeBehind      ProblemKind = "node_behind"
	ResultsReplaced ProblemKind = "results_replaced"
	StoredAboveTip  ProblemKind = "stored_above_tip"
	CheckOff        ProblemKind = "check_off"
	HeightsOnNoNode ProblemKind = "heights_on_no_node"
	TypeNeverSeen   ProblemKind = "type_never_seen"
	KeyNeverSeen    ProblemKind = "key_never_seen"
	WalletsDisagree ProblemKind = "wallets_disagree"
	FiguresUnread   ProblemKind = "figures_unread"
	NoWebServer     ProblemKind = "no_web_server"
	RetentionBegins ProblemKind = "retention_begins"
	RetentionFails  ProblemKind = "retention_fails"

	AlertUndelivered  ProblemKind = "alert_undelivered"
	UndecodedMessages ProblemKind = "undecoded_messages"
)

// severities has every kind that is worse than a Warning.
var severities = map[ProblemKind]Severity{
	DatabaseAway:    Outage,
	DatabaseRefuses: Outage,
	NoNodes:         Outage,
	TipStalled:      Outage,
	IndexingStalled: Outage,
	LongPause:       Outage,

	SlowStart:       Failure,
	BackfillStalled: Failure,
	Lagging:         Failure,
	OpenDeadLetters: Failure,
	DiskFilling:     Failure,
	DatabaseLocked:  Failure,
	Rewound:         Failure,
	NodesDisagree:   Failure,
	SinkDown:        Failure,
}

// Severity returns how much problems of the kind matter.
func (k ProblemKind) Severity() Severity {
	if severity, listed := severities[k]; listed {
		return severity
	}
	return Warning
}

// AllProblems returns Problems or, from a Basalt too old to have them, its Warnings.
func (s Status) AllProblems() []Problem {
	if len(s.Problems) > 0 {
		return s.Problems
	}
	var problems []Problem
	for _, warning := range s.Warnings {
		problems = append(problems, Problem{Severity: Warning, Text: warning})
	}
	return problems
}

// ProblemsFrom returns the problems that are at least that severe.
func (s Status) ProblemsFrom(least Severity) []Problem {
	return slices.DeleteFunc(slices.Clone(s.Problems), func(p Problem) bool { return p.Severity.Rank() < least.Rank() })
}

// Unready lists why the process is not doing its work. /readyz passes if there is no reason.
func (s Status) Unready() []string {
	return s.reasons(Outage, func(p Problem) string { return p.Text })
}

// Unhealthy lists why the process needs its operator, with advice. It includes what makes it Unready.
func (s Status) Unhealthy() []string { return s.reasons(Failure, Problem.String) }

func (s Status) reasons(least Severity, describe func(Problem) string) []string {
	var reasons []string
	if s.State == Starting && !s.Reloading || s.State == Draining {
		reasons = append(reasons, strings.TrimSuffix(string(s.State)+": "+s.Reason, ": "))
	}
	for _, p := range s.ProblemsFrom(least) {
		reasons = append(reasons, describe(p))
	}
	return reasons
}

// Stalled is what Shown says of a process whose State claims work that an outage prevents.
const Stalled State = "stalled"

// Shown is the State to show to a person.
func (s Status) Shown() State {
	if _, stalled := s.stall(); stalled {
		return Stalled
	}
	return s.State
}

// stall returns the outage that belies the State. A backfill goes on beside a halted chain.
func (s Status) stall() (Problem, bool) {
	for _, p := range s.ProblemsFrom(Outage) {
		if s.State == Following || s.State == Backfilling && p.Kind != TipStalled {
			return p, true
		}
	}
	return Problem{}, false
}
