package fleet

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Class is what an error means. It decides failover, cooling and the dead letter's group.
// The names are stored and shown.
type Class string

// Faults of the transport, found by Send.
const (
	Network     Class = "network"      // no connection, or no reply on it
	Cut         Class = "cut_off"      // the connection closed before the reply was whole
	Timeout     Class = "timeout"      // the reply did not end in time
	Overtaken   Class = "overtaken"    // given up early, since the reply is overdue and another endpoint is sound
	RateLimited Class = "rate_limited" // HTTP 429, or the protocol's word for it
	ServerError Class = "server_error" // HTTP 5xx, or an error that the protocol does not explain
	Rejected    Class = "rejected"     // another HTTP status: a wrong key, path or method
	TooLarge    Class = "too_large"    // the reply is past a stated limit
)

// Faults that a protocol finds in a reply.
const (
	BadReply    Class = "bad_reply"   // malformed, hollow, or not what was asked for
	WrongChain  Class = "wrong_chain" // the endpoint serves another chain
	Unusable    Class = "unusable"    // the endpoint's settings keep it from serving anything
	Unsupported Class = "unsupported" // the endpoint lacks this method or cannot serve this item
	Pruned      Class = "pruned"      // the item is older than what the endpoint keeps
	Behind      Class = "behind"      // the endpoint does not have the item yet
	NoResults   Class = "no_results"  // the endpoint has the block but not its results
	Damaged     Class = "damaged"     // the endpoint's own copy of the item is unreadable
	Invalid     Class = "invalid"     // the request is wrong, so no other endpoint is tried
)

// blame is whose fault an error of some class can be.
type blame int

const (
	nobody         blame = iota // a matter of waiting, or of asking elsewhere
	itemOnly                    // an error, but it says nothing about other items
	endpointOrItem              // the endpoint's fault or the item's: a probe or a failover tells
	endpointOnly                // the endpoint's fault, whatever was asked
)

func (c Class) blame() blame {
	switch c {
	case Overtaken, Behind, Pruned, Invalid:
		return nobody
	case NoResults, Damaged, TooLarge, Unsupported:
		return itemOnly
	case RateLimited, WrongChain, Unusable:
		return endpointOnly
	default:
		return endpointOrItem
	}
}

// CanBeItemsFault reports whether a fault of this class can be the item's own rather than the
// endpoint's or a matter of waiting.
func (c Class) CanBeItemsFault() bool { return c.blame() == itemOnly || c.blame() == endpointOrItem }

// Fault is one endpoint's failure to serve one request. Once it has passed through Send or Do,
// its text holds no secret and no control character.
type Fault struct {
	Class      Class
	Detail     string
	Status     int           // the HTTP status, if there was one
	Header     http.Header   // of that reply
	RetryAfter time.Duration // how long the endpoint asked to be left alone
	Endpoint   *Endpoint     // set by Send and Do
	Cause      error         // for errors.Is and errors.As; never printed
}

// Faultf returns a fault of a class with a formatted detail.
func Faultf(class Class, format string, args ...any) *Fault {
	return &Fault{Class: class, Detail: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string {
	if f.Endpoint == nil {
		return f.Detail
	}
	return f.Endpoint.Name() + ": " + f.Detail
}

func (f *Fault) Unwrap() error { return f.Cause }

// ClassOf returns the class of the first fault in err, or "" if it holds none.
func ClassOf(err error) Class {
	var fault *Fault
	if errors.As(err, &fault) {
		return fault.Class
	}
	return ""
}

// ErrNoEndpoint means that no eligible endpoint is healthy, so nothing was asked.
var ErrNoEndpoint = errors.New("no healthy endpoint can serve this")

// Faults is the error of Do when every endpoint that it asked failed, in the order asked.
type Faults []*Fault

func (fs Faults) Error() string {
	said := make([]string, len(fs))
	for i, f := range fs {
		said[i] = f.Error()
	}
	return strings.Join(slices.Compact(said), "; ")
}

// Unwrap lets errors.As find each fault.
func (fs Faults) Unwrap() []error {
	errs := make([]error, len(fs))
	for i, f := range fs {
		errs[i] = f
	}
	return errs
}

type abortError struct{ error }

func (a abortError) Unwrap() error { return a.error }

// Abort marks an error as the caller's own. Send and Do return it at once,
// and hold nothing against the endpoint.
func Abort(err error) error { return abortError{err} }

func isAbort(err error) bool { return errors.As(err, new(abortError)) }
