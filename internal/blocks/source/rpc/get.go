package rpc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// sendInEitherForm makes a call by POST or by GET, and leaves the form that worked for later calls.
// A plain refusal settles the form. A proxy may also refuse POST in ways that look like a sick
// node: GET then stands in for as long as no POST has ever been served.
func (r *reader) sendInEitherForm(ctx context.Context, batch *source.Batch, c call, read func(*fromjson.Decoder)) error {
	send := func(byGET bool) (err error) {
		if byGET {
			return get(ctx, batch, c, read)
		}
		err = post(ctx, batch, []call{c}, read)
		if err == nil {
			r.postServed.Store(true)
			r.byGET.Store(false)
		}
		return err
	}
	byGET := r.postRefused.Load()
	err := send(byGET)
	refused := refusesForm(err)
	doubted := !byGET && !r.postServed.Load() && mayRefuseForm(err)
	if !refused && !doubted {
		return err
	}
	if otherErr := send(!byGET); otherErr != nil {
		return err
	}
	switch {
	case refused:
		r.postRefused.Store(!byGET)
		r.byGET.Store(!byGET)
	case !r.byGET.Load():
		// One failed POST may be chance, and GET has no batches.
		if err := send(false); err != nil {
			r.byGET.Store(true)
		}
	}
	return nil
}

// refusesForm reports whether err is how proxies answer a method of HTTP that they do not pass.
func refusesForm(err error) bool {
	fault, ok := errors.AsType[*fleet.Fault](err)
	return ok && (fault.Status/100 == 4 && fault.Class != fleet.RateLimited || fault.Status == http.StatusNotImplemented)
}

// mayRefuseForm reports whether err came from a server that was reached, and did not ask for a rest.
func mayRefuseForm(err error) bool {
	return slices.Contains([]fleet.Class{fleet.ServerError, fleet.Rejected, fleet.Unsupported, fleet.BadReply, fleet.Cut}, fleet.ClassOf(err))
}

// get makes a call in CometBFT's GET form, which has no batches.
func get(ctx context.Context, batch *source.Batch, c call, read func(*fromjson.Decoder)) error {
	req := fleet.Request{Path: "/" + string(c.method)}
	from, to := strconv.FormatInt(c.heights.From, 10), strconv.FormatInt(c.heights.To, 10)
	switch c.method {
	case methodStatus:
	case methodHeaders:
		req.Query = url.Values{"minHeight": {from}, "maxHeight": {to}}
	default:
		req.Query = url.Values{"height": {from}}
	}
	return batch.Send(ctx, req, func(reply *fleet.Reply) error {
		return fromjson.Decode(ctx, batch, inEnvelope(reply.Body), func(d *fromjson.Decoder) { d.Answers(1, read) })
	})
}

var firstKey = regexp.MustCompile(`^\s*\{\s*"(\w+)"`)

// inEnvelope returns a reply to a GET as JSON-RPC has it. Sei sends the result, or the error, bare.
func inEnvelope(reply io.Reader) io.Reader {
	buffered := bufio.NewReader(reply)
	start, _ := buffered.Peek(64) // the reader meets any error again
	key := firstKey.FindSubmatch(start)
	if key == nil {
		return buffered
	}
	opening := `{"result":`
	switch string(key[1]) {
	case "jsonrpc", "id", "result", "error":
		return buffered
	case "code", "message":
		opening = `{"error":`
	}
	return io.MultiReader(strings.NewReader(opening), buffered, strings.NewReader("}"))
}
