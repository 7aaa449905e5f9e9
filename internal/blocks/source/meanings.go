package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// hint is what an error tells about the node that gave it. It is a fault's Cause.
type hint struct {
	kind   hintKind
	number int64 // 0 if the message has none
}

type hintKind int

const (
	lowestHeight hintKind = iota + 1
	highestHeight
	missingResults
	batchCap
	perhapsPruned
	unknownShape
)

func (hint) Error() string { return "what the node's error says of the node" }

func hintOf(err error) (said hint) {
	errors.As(err, &said)
	return said
}

// LowestHeight returns the oldest block that a node holds, if its error names it, or else 0.
func LowestHeight(err error) int64 {
	if said := hintOf(err); said.kind == lowestHeight {
		return said.number
	}
	return 0
}

// meanings is the one place where nodes' error texts are read. Their codes say little:
// RPC gives -32603 for nearly everything, and those of REST and gRPC depend on the node's settings.
// The first match wins, and its group, if any, is the hint's number.
var meanings = []struct {
	pattern *regexp.Regexp
	class   fleet.Class
	hints   hintKind
}{
	{regexp.MustCompile(`is not available.{0,60}?(?:lowest height is|base height:) (\d+)`), fleet.Pruned, lowestHeight},
	{regexp.MustCompile(`head of the node's blockchain.*blockchain height: (\d+)`), fleet.Behind, highestHeight},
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
	// Gateways answer these with 429 too, and only the words tell them from a rate limit.
	{regexp.MustCompile(`(?i)too many \w+ (?:in|per) (?:a |the |one )?batch`), fleet.Rejected, batchCap},
	{regexp.MustCompile(`(?i)rate.?limit`), fleet.RateLimited, 0},
	{regexp.MustCompile(`(?i)message larger than max|(?:response|reply|result).{0,30}(?:too (?:large|big)|size.{0,20}(?:exceed|limit)|exceed.{0,30}size)`), fleet.TooLarge, 0},
	{regexp.MustCompile(`(?i)request (?:body |entity )?too large|batch.*(?:too (?:large|big|long|many)|limit|exceed|not (?:supported|allowed))|(?:exceed|max).*batch`), fleet.Rejected, batchCap},
	{regexp.MustCompile(`(?i)(?:payload|body|content|data|message|output).{0,30}(?:too (?:large|big)|size.{0,20}(?:exceed|limit))|(?:exceed|max).{0,30}(?:response|reply|result|payload|body) size`), fleet.TooLarge, 0},
	// The search says this of a transaction whose block is pruned.
	{regexp.MustCompile(`nil pointer dereference`), fleet.ServerError, perhapsPruned},
	{regexp.MustCompile(`tx parse error`), fleet.Unsupported, 0},
	{regexp.MustCompile(`(?i)too many requests`), fleet.RateLimited, 0},
	{regexp.MustCompile(`(?i)(method|api).* not (found|supported|allowed|available)|unsupported method|not implemented`), fleet.Unsupported, 0},
	{regexp.MustCompile(`height must be greater than (?:0|zero)|invalid 64-bit integer encoding`), fleet.Invalid, 0},
}

// classify returns the fault that a node's message stands for, of class fallback if it is unknown.
func classify(message string, fallback fleet.Class) *fleet.Fault {
	for _, m := range meanings {
		groups := m.pattern.FindStringSubmatch(message)
		if groups == nil {
			continue
		}
		said := hint{kind: m.hints}
		if len(groups) > 1 {
			said.number, _ = strconv.ParseInt(groups[1], 10, 64)
		}
		return &fleet.Fault{Class: m.class, Detail: message, Cause: said}
	}
	return &fleet.Fault{Class: fallback, Detail: message}
}

// WireError is an error as RPC, REST or a gateway writes it: an object or a bare string.
type WireError struct{ Text string }

func (w *WireError) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &w.Text) == nil {
		return nil
	}
	var object struct {
		Message string          `json:"message"`
		Data    json.RawMessage `json:"data"`
		Error   *WireError      `json:"error"`
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	var reason string
	switch {
	case object.Error != nil && object.Error.Text != "":
		w.Text = object.Error.Text
	case json.Unmarshal(object.Data, &reason) == nil && reason != "" && object.Message == "Internal error":
		w.Text = reason
	default:
		w.Text = strings.TrimSuffix(object.Message+": "+reason, ": ")
	}
	return nil
}

// Explain classifies the body of an RPC or REST reply whose status is not 2xx.
// It suits fleet.Request.Explain.
func Explain(status int, body []byte) *fleet.Fault {
	if status == http.StatusRequestEntityTooLarge {
		return &fleet.Fault{Class: fleet.Rejected, Detail: "http 413: request too large", Cause: hint{kind: batchCap}}
	}
	var said WireError
	if json.Unmarshal(body, &said) != nil && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		said.Text = strings.TrimSpace(string(body)) // a gateway's plain words, or an array of errors
	}
	if said.Text == "" || status/100 == 3 {
		return nil
	}
	return classify(fmt.Sprintf("http %d: %s", status, said.Text), fleet.ClassOfStatus(status))
}

// Classify returns the fault that a node's message stands for in answer to a request for blocks,
// of class fallback if the message is unknown.
func Classify(message string, fallback fleet.Class) *fleet.Fault {
	return forBlocks(classify(message, fallback))
}

func explainForBlocks(status int, body []byte) *fleet.Fault { return forBlocks(Explain(status, body)) }

// forBlocks suits a fault to a request for blocks. Those need no application state, so a node
// that pleads pruned state, and names no lowest block, is simply failing.
func forBlocks(fault *fleet.Fault) *fleet.Fault {
	if fault != nil && fault.Class == fleet.Pruned && hintOf(fault).kind != lowestHeight {
		fault.Class = fleet.ServerError
	}
	return fault
}
