// Package wire is what the clients of all wallet data services share: requests
// on a fleet endpoint, JSON-RPC, and checked reading of loosely typed replies.
package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

const (
	defaultTimeout = 5 * time.Second
	maxReply       = 64 << 20

	// An attempt that has made this many requests sits out a short rate limit
	// rather than lose its work.
	investedRequests = 8
	maxPause         = 10 * time.Second
	maxPauses        = 3

	// Rest is how long a service is left alone after its quota has run out.
	Rest = 10 * time.Minute
)

// NewFleet returns a round-robin fleet of data services.
func NewFleet(specs []fleet.Spec, timeout time.Duration, retries int, log *slog.Logger) (*fleet.Fleet, error) {
	return fleet.New(specs, fleet.Options{
		Routing: fleet.RoundRobin, Timeout: cmp.Or(timeout, defaultTimeout), Retries: retries, MaxReply: maxReply, Log: log,
	})
}

// Client sends requests to one endpoint, adding what its service wants on each.
type Client struct {
	Endpoint *fleet.Endpoint
	Header   http.Header
	Query    url.Values
}

type requestsKey struct{}

// Attempt returns a context that counts the requests of one attempt.
func Attempt(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestsKey{}, new(atomic.Int64))
}

// Verdict is implemented by a reply that can carry an error despite HTTP 200.
type Verdict interface {
	Fault() *fleet.Fault
}

// Fetch sends a request and decodes its JSON reply. If *T is a [Verdict], its
// fault is the request's. Explain is also given a reply that does not fit T.
func Fetch[T any](ctx context.Context, c Client, req fleet.Request) (T, error) {
	query := url.Values{}
	maps.Copy(query, c.Query)
	maps.Copy(query, req.Query)
	req.Query, req.Header = query, c.Header
	req.Explain = explainer(req.Explain)

	done, _ := ctx.Value(requestsKey{}).(*atomic.Int64)
	for pauses := 0; ; pauses++ {
		var reply T
		err := c.Endpoint.Send(ctx, req, func(r *fleet.Reply) error { return decode(r, &reply, req.Explain) })
		if done == nil {
			return reply, err
		}
		if err == nil {
			done.Add(1)
			return reply, nil
		}
		fault, ok := errors.AsType[*fleet.Fault](err)
		if !ok || fault.Class != fleet.RateLimited || fault.RetryAfter > maxPause || pauses == maxPauses || done.Load() < investedRequests {
			return reply, err
		}
		select {
		case <-time.After(max(fault.RetryAfter, time.Second<<pauses)):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// maxSpareBody is the most that goes into a reused buffer, whose doubling would cost a long reply four times its size.
const maxSpareBody = 4 << 20

// lenient reads as encoding/json does, but in one pass, and so stops at the first value that does not fit.
var lenient = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

var spareBodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readBody(from io.Reader, spare *bytes.Buffer) ([]byte, error) {
	spare.Reset()
	_, err := spare.ReadFrom(io.LimitReader(from, maxSpareBody))
	if err != nil || spare.Len() < maxSpareBody {
		return spare.Bytes(), err
	}
	return io.ReadAll(io.MultiReader(spare, from))
}

func decode[T any](r *fleet.Reply, reply *T, explain func(int, []byte) *fleet.Fault) error {
	spare, _ := spareBodies.Get().(*bytes.Buffer)
	defer spareBodies.Put(spare)
	body, err := readBody(r.Body, spare)
	if err != nil {
		return err
	}
	var fault *fleet.Fault
	err = json.Unmarshal(body, reply, lenient)
	if err != nil {
		fault = explain(r.Status, body)
	} else if verdict, ok := any(reply).(Verdict); ok {
		fault = verdict.Fault()
	}
	if fault != nil {
		return fault
	}
	return err
}

// explainer adds the meanings that all services give to a status to a service's own.
func explainer(own func(int, []byte) *fleet.Fault) func(int, []byte) *fleet.Fault {
	return func(status int, body []byte) *fleet.Fault {
		if own != nil {
			if fault := own(status, body); fault != nil {
				return fault
			}
		}
		switch status {
		case http.StatusUnauthorized:
			return fleet.Faultf(fleet.Unusable, "the key was refused, so check api_key: http 401: %s", body)
		case http.StatusPaymentRequired:
			return OutOfQuota(string(body))
		case http.StatusRequestEntityTooLarge:
			return fleet.Faultf(fleet.TooLarge, "http 413: it will not send that much")
		}
		return nil
	}
}

// OutOfQuota is the fault of a service whose daily or monthly allowance is spent.
func OutOfQuota(said string) *fleet.Fault {
	return &fleet.Fault{Class: fleet.RateLimited, Detail: "the plan's quota is spent: " + said, RetryAfter: Rest}
}

// Mentions reports whether a message holds any of the lower-case fragments, in any case.
func Mentions(message string, fragments ...string) bool {
	message = strings.ToLower(message)
	for _, fragment := range fragments {
		if strings.Contains(message, fragment) {
			return true
		}
	}
	return false
}
