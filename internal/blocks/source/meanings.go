package cosmos

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// lesson is what an error teaches about the node that gave it. It is a fault's Cause.
type lesson struct {
	kind   lessonKind
	number int64 // 0 if the message has none
}

type lessonKind int

const (
	lowestHeight lessonKind = iota + 1
	highestHeight
	missingResults
	batchCap
)

func (lesson) Error() string { return "what the node's error says of the node" }

func lessonOf(err error) (l lesson) {
	errors.As(err, &l)
	return l
}

// LowestHeight returns the oldest block that a node holds, if its error names it, or else 0.
func LowestHeight(err error) int64 {
	if l := lessonOf(err); l.kind == lowestHeight {
		return l.number
	}
	return 0
}

// meanings is the one place where nodes' error texts are read. Their codes say little:
// RPC gives -32603 for nearly everything, and REST's depend on the node's settings.
// The first match wins, and its group, if any, is the lesson's number.
var meanings = []struct {
	pattern *regexp.Regexp
	class   fleet.Class
	teaches lessonKind
}{
	{regexp.MustCompile(`is not available,? \(?lowest height is (\d+)`), fleet.Pruned, lowestHeight},
	{regexp.MustCompile(`must be less than or equal to the current blockchain height (\d+)`), fleet.Behind, highestHeight},
	{regexp.MustCompile(`greater than the current height (\d+)`), fleet.Behind, highestHeight},
	{regexp.MustCompile(`bigger then the chain length|height in the future`), fleet.Behind, 0},
	{regexp.MustCompile(`failed to load state at height|version does not exist|no commit info found`), fleet.Pruned, 0},
	// Either end of the range may be the cause: asking for the blocks themselves tells which.
	{regexp.MustCompile(`min height \d+ can't be greater than max height`), fleet.Unsupported, 0},
	{regexp.MustCompile(`could not find results for height #(\d+)`), fleet.NoResults, missingResults},
	{regexp.MustCompile(`could not decode results|failed to unmarshall`), fleet.NoResults, 0},
	{regexp.MustCompile(`is not persisting .* responses`), fleet.Unusable, 0},
	{regexp.MustCompile(`transaction indexing is disabled|TxIndexer.Search method is not supported`), fleet.Unusable, 0},
	{regexp.MustCompile(`batch request exceeds maximum \((\d+)\)`), fleet.Rejected, batchCap},
	{regexp.MustCompile(`(?i)request body too large|batch.*(too (large|big|long|many)|limit|not (supported|allowed))`), fleet.Rejected, batchCap},
	{regexp.MustCompile(`received message larger than max`), fleet.TooLarge, 0},
	{regexp.MustCompile(`tx parse error`), fleet.Unsupported, 0},
	{regexp.MustCompile(`(?i)rate.?limit|too many requests`), fleet.RateLimited, 0},
	{regexp.MustCompile(`(?i)(method|api).* not (found|supported|allowed|available)|unsupported method|not implemented`), fleet.Unsupported, 0},
	{regexp.MustCompile(`height must be greater than 0|invalid 64-bit integer encoding`), fleet.Invalid, 0},
}

// classify returns the fault that a node's message stands for, of class fallback if it is unknown.
func classify(message string, fallback fleet.Class) *fleet.Fault {
	for _, m := range meanings {
		groups := m.pattern.FindStringSubmatch(message)
		if groups == nil {
			continue
		}
		l := lesson{kind: m.teaches}
		if len(groups) > 1 {
			l.number, _ = strconv.ParseInt(groups[1], 10, 64)
		}
		return &fleet.Fault{Class: m.class, Detail: message, Cause: l}
	}
	return &fleet.Fault{Class: fallback, Detail: message}
}

// wireError is an error as RPC, REST or a gateway writes it: an object or a bare string.
type wireError struct{ text string }

func (w *wireError) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &w.text) == nil {
		return nil
	}
	var object struct {
		Message string          `json:"message"`
		Data    json.RawMessage `json:"data"`
		Error   *wireError      `json:"error"`
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	var reason string
	switch {
	case object.Error != nil && object.Error.text != "":
		w.text = object.Error.text
	case json.Unmarshal(object.Data, &reason) == nil && reason != "" && object.Message == "Internal error":
		w.text = reason
	default:
		w.text = strings.TrimSuffix(object.Message+": "+reason, ": ")
	}
	return nil
}

// Explain classifies the body of an RPC or REST reply whose status is not 2xx.
// It suits fleet.Request.Explain.
func Explain(status int, body []byte) *fleet.Fault {
	if status == http.StatusRequestEntityTooLarge {
		return &fleet.Fault{Class: fleet.Rejected, Detail: "http 413: request too large", Cause: lesson{kind: batchCap}}
	}
	var said wireError
	if json.Unmarshal(body, &said) != nil || said.text == "" {
		return nil
	}
	return classify(fmt.Sprintf("http %d: %s", status, said.text), fleet.ClassOfStatus(status))
}

// ofBlocks suits a fault to a request for blocks. Those need no application state, so a node
// that pleads pruned state, and names no lowest block, is simply failing.
func ofBlocks(fault *fleet.Fault) *fleet.Fault {
	if fault != nil && fault.Class == fleet.Pruned && lessonOf(fault).kind != lowestHeight {
		fault.Class = fleet.ServerError
	}
	return fault
}
