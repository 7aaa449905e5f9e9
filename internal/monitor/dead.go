package monitor

import (
	"errors"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// DeadCounts counts dead letters, of heights and of jobs together.
type DeadCounts struct {
	Retrying  int64 `json:"retrying"`
	Permanent int64 `json:"permanent"`
	Dismissed int64 `json:"dismissed"`
}

// Open counts the letters that still want attention.
func (c DeadCounts) Open() int64 { return c.Retrying + c.Permanent }

// DeadState is where a dead letter stands.
type DeadState string

// The states of a dead letter.
const (
	Retrying  DeadState = "retrying"  // it will be tried again unaided
	Permanent DeadState = "permanent" // the retry cap was reached
	Dismissed DeadState = "dismissed" // set aside by the operator; a height stays a hole
)

// DeadRef identifies a row: a run of one handler's heights, or a job.
type DeadRef struct {
	Handler string     `json:"handler,omitempty"`
	Heights span.Range `json:"heights,omitzero"`
	JobID   int64      `json:"job_id,omitempty"`
}

// DeadRow is one job, or consecutive heights of the same handler, class and
// state folded together. Reason and Replies are those of the first height.
type DeadRow struct {
	DeadRef
	// JobKind and Subject describe a job: "wallet_sync", "0xab… on evm:1".
	JobKind  string    `json:"job_kind,omitempty"`
	Subject  string    `json:"subject,omitempty"`
	Class    string    `json:"class"`
	State    DeadState `json:"state"`
	Count    int64     `json:"count"`    // letters in this row
	Attempts int       `json:"attempts"` // the most of any letter
	FirstAt  time.Time `json:"first_at"` // the earliest failure
	LastAt   time.Time `json:"last_at"`  // the latest failure
	Reason   string    `json:"reason"`
	Replies  []Fault   `json:"replies,omitempty"` // what each endpoint said
	// Advice is a sentence on what to try next.
	Advice string `json:"advice,omitempty"`
}

// DeadSelection picks dead letters: those in Rows if there are any, and otherwise those that
// meet every other field that is set. A command must name some, or say All.
type DeadSelection struct {
	Rows []DeadRef `json:"rows,omitempty"`
	// All says that a command with no other condition is meant for every open letter.
	All bool `json:"all,omitempty"`
	// A letter must be at one of the Heights or be one of the Jobs.
	Heights span.Set `json:"heights,omitzero"`
	Jobs    []int64  `json:"jobs,omitzero"`
	Classes []string `json:"classes,omitzero"`
	Handler string   `json:"handler,omitempty"`
	// Dismissed includes the dismissed letters, as the word "dismissed" in Filter does.
	Dismissed bool `json:"dismissed,omitempty"`
	// Filter is a list of words that must all be found, in any letter case, in the class, state,
	// handler, job kind, subject or reason. A number outside double quotes is a height, and the
	// letter must be at it; the same goes for a range such as 100-200.
	Filter string `json:"filter,omitempty"`
}

// ErrNoneChosen refuses a command whose selection names nothing.
var ErrNoneChosen = Classed(ErrInvalid, errors.New("say which dead letters: heights, ranges, a class, a job, or all"))

// Chosen reports whether the selection names any letters, or says All.
func (s DeadSelection) Chosen() bool {
	return s.All || len(s.Rows)+len(s.Heights)+len(s.Jobs)+len(s.Classes) > 0 || s.Handler != "" || strings.TrimSpace(s.Filter) != ""
}

// ParseDeadFilter reads a filter as it is typed. Its heights and ranges are alternatives.
func ParseDeadFilter(typed string) (s DeadSelection) {
	var words []string
	for word := range strings.FieldsSeq(typed) {
		if heights, err := span.Parse(word); err == nil {
			s.Heights = s.Heights.Add(heights)
		} else {
			words = append(words, word)
		}
	}
	s.Filter = strings.Join(words, " ")
	return s
}

// DeadSort orders rows.
type DeadSort string

// The orders of dead letters. Ties fall back to height, then job id.
const (
	ByCause    DeadSort = ""         // grouped in the order of DeadPage.Causes
	ByHeight   DeadSort = "height"   // ascending, jobs last
	ByRecent   DeadSort = "recent"   // latest failure first
	ByAttempts DeadSort = "attempts" // most first
)

// DeadQuery asks for one page of folded rows.
type DeadQuery struct {
	DeadSelection
	// FailedAfter, if set, keeps only the letters whose latest failure is later.
	FailedAfter time.Time `json:"failed_after,omitzero"`

	Sort   DeadSort `json:"sort,omitempty"`
	Offset int      `json:"offset"`
	Limit  int      `json:"limit"`
}

// DeadPage is one page, with totals over the whole selection.
type DeadPage struct {
	Rows    []DeadRow    `json:"rows"`
	Total   int          `json:"total"`   // the rows on all pages
	Letters int64        `json:"letters"` // heights and jobs in those rows
	Jobs    int64        `json:"jobs"`    // how many of the Letters are jobs
	Causes  []ClassCount `json:"causes"`  // letters by class, most first, then by name
}
