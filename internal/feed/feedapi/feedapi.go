// Package feedapi serves the feed over HTTP, in pages or as server-sent events.
package feedapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/readable"
)

const (
	// MaxClients is how many requests may be open at once. Each holds at most a page.
	MaxClients   = 64
	maxWait      = time.Minute
	keepAlive    = 15 * time.Second
	writeTimeout = 90 * time.Second
)

// API is the handler of GET /api/feed.
type API struct {
	feed    *feed.Feed
	log     *slog.Logger
	clients chan struct{}
	// open ends when the streams are to end.
	open  context.Context
	close context.CancelFunc
}

// New returns the handler.
func New(f *feed.Feed, log *slog.Logger) *API {
	open, cancel := context.WithCancel(context.Background())
	return &API{feed: f, log: log, clients: make(chan struct{}, MaxClients), open: open, close: cancel}
}

// Close ends the requests that are waiting for news.
func (a *API) Close() { a.close() }

// request is what a client asked for.
type request struct {
	feed.Query
	fromNow bool
	stream  bool
	wait    time.Duration
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case a.clients <- struct{}{}:
		defer func() { <-a.clients }()
	default:
		w.Header().Set("Retry-After", "5")
		refuse(w, http.StatusServiceUnavailable, fmt.Sprintf("%d clients are reading the feed already; for more, use a sink", MaxClients))
		return
	}
	asked, err := parse(r)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(a.open, cancel)()

	page, err := a.firstPage(ctx, &asked)
	switch {
	case errors.Is(err, readable.ErrNoTable):
		refuse(w, http.StatusNotFound, err.Error())
	case errors.Is(err, feed.ErrPosition):
		refuse(w, http.StatusConflict, err.Error())
	case err != nil:
		a.note(ctx, err)
		refuse(w, http.StatusServiceUnavailable, "the feed cannot be read now, and the log says why; ask again")
	case asked.stream && r.Method != http.MethodHead:
		a.note(ctx, a.stream(ctx, w, asked.Query, page))
	default:
		writePage(w, page)
	}
}

func (a *API) note(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		a.log.Warn("a client of the feed was cut off", "error", err)
	}
}

func parse(r *http.Request) (asked request, err error) {
	query := r.URL.Query()
	for name := range query {
		if !slices.Contains([]string{"after", "table", "limit", "wait", "follow"}, name) {
			return asked, fmt.Errorf("there is no parameter %.40q; they are after, table, limit, wait and follow", name)
		}
	}
	asked.Tables = feed.ParseTables(query["table"]...)
	asked.After, asked.fromNow, err = feed.ParsePosition(cmp.Or(r.Header.Get("Last-Event-ID"), query.Get("after"), "0"))
	if err != nil {
		return asked, fmt.Errorf("after: %w", err)
	}
	asked.Limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(feed.MaxMessages)))
	if err != nil || asked.Limit < 1 {
		return asked, errors.New("limit: want a number of messages, 1 or more")
	}
	asked.Limit = min(asked.Limit, feed.MaxMessages)
	asked.wait, err = time.ParseDuration(cmp.Or(query.Get("wait"), "0s"))
	if err != nil || asked.wait < 0 || asked.wait > maxWait {
		return asked, errors.New("wait: want a duration of up to 60s, such as 30s")
	}
	follow, err := strconv.ParseBool(cmp.Or(query.Get("follow"), strconv.FormatBool(query.Has("follow"))))
	if err != nil {
		return asked, errors.New("follow: want true or false")
	}
	asked.stream = follow || strings.Contains(r.Header.Get("Accept"), "text/event-stream")
	return asked, nil
}

func (a *API) firstPage(ctx context.Context, asked *request) (page feed.Page, err error) {
	if err := a.feed.CheckTables(ctx, asked.Tables); err != nil {
		return page, err
	}
	if asked.fromNow {
		asked.After, err = a.feed.Now(ctx)
		if err != nil {
			return page, err
		}
	}
	page, err = a.feed.Read(ctx, asked.Query)
	if err != nil || len(page.Messages) > 0 || asked.stream {
		return page, err
	}
	return a.await(ctx, asked.Query, page, asked.wait)
}

// await returns the first page after last that has messages or, once the time is up, an empty one.
func (a *API) await(ctx context.Context, q feed.Query, last feed.Page, longest time.Duration) (feed.Page, error) {
	waiting, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	last.Messages = nil
	for len(last.Messages) == 0 {
		var err error
		if last.Next == last.Head {
			err = a.feed.Wait(waiting, last.Next)
			if waiting.Err() != nil {
				return last, ctx.Err()
			}
		}
		if err != nil {
			return last, err
		}
		q.After = last.Next
		last, err = a.feed.Read(ctx, q)
		if err != nil {
			return last, err
		}
	}
	return last, nil
}

func writePage(w http.ResponseWriter, page feed.Page) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"next":%d,"more":%t,"messages":[`, page.Next, page.Next < page.Head)
	for i, m := range page.Messages {
		if i > 0 {
			_, _ = w.Write([]byte{','})
		}
		_, _ = w.Write(m.Body)
	}
	_, _ = w.Write([]byte("]}\n"))
}

// stream sends page and all that follows. A browser that is cut off resumes from the last id.
func (a *API) stream(ctx context.Context, w http.ResponseWriter, q feed.Query, page feed.Page) (err error) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back
	control := http.NewResponseController(w)
	for err == nil {
		var events bytes.Buffer
		for _, m := range page.Messages {
			fmt.Fprintf(&events, "id: %d\ndata: %s\n\n", m.Seq, m.Body)
		}
		if len(page.Messages) == 0 {
			// No event, but it keeps proxies from closing the stream and moves the client's position on.
			fmt.Fprintf(&events, "id: %d\n\n", page.Next)
		}
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		_, writeErr := events.WriteTo(w)
		if writeErr != nil || control.Flush() != nil {
			return nil // the client has gone
		}
		page, err = a.await(ctx, q, page, keepAlive)
	}
	return err
}

func refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Error string `json:"error"`
	}{reason})
}
