package fleet

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	maxErrorBody  = 64 << 10
	maxRetryAfter = 10 * time.Minute
)

// transportFault classifies a failure to get a reply at all.
func transportFault(err error) *Fault {
	// The wrapper's text is the whole URL.
	var wrapper *url.Error
	if errors.As(err, &wrapper) {
		err = wrapper.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return Faultf(Cut, "connection closed without a reply")
	}
	return Faultf(Network, "%v", err)
}

// statusFault classifies a reply that is not 2xx.
func statusFault(resp *http.Response, explain func(int, []byte) *Fault) *Fault {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	var fault *Fault
	if explain != nil {
		fault = explain(resp.StatusCode, body)
	}
	if fault == nil {
		fault = &Fault{Class: ClassOfStatus(resp.StatusCode), Detail: "http " + strconv.Itoa(resp.StatusCode)}
		said := strings.TrimSpace(string(body))
		switch {
		case resp.StatusCode/100 == 3:
			fault.Detail += ": a redirect, which is not followed; configure the URL that it leads to"
		case said != "" && !strings.HasPrefix(said, "<"):
			fault.Detail += ": " + said
		}
	}
	fault.Status = resp.StatusCode
	fault.Header = resp.Header
	fault.RetryAfter = max(fault.RetryAfter, retryAfter(resp.Header.Get("Retry-After")))
	return fault
}

// ClassOfStatus returns what an HTTP status other than 2xx means when the body says no more.
func ClassOfStatus(status int) Class {
	switch {
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status >= 500:
		return ServerError
	default:
		return Rejected
	}
}

// retryAfter reads the header's two forms, seconds and a date.
func retryAfter(value string) time.Duration {
	var wait time.Duration
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(value); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), maxRetryAfter)
}

// cappedBody counts a reply's bytes and remembers a failure to read them, so that a cut or
// oversized reply is not mistaken for a malformed one.
type cappedBody struct {
	source  io.Reader
	size    int64
	limit   int64
	failure *Fault
}

func (b *cappedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.size += int64(n)
	switch {
	case b.size > b.limit:
		b.failure = b.tooLarge()
	case err != nil && !errors.Is(err, io.EOF):
		b.failure = Faultf(Cut, "reply cut off after %d bytes", b.size)
	default:
		return n, err
	}
	return 0, b.failure
}

func (b *cappedBody) tooLarge() *Fault {
	return &Fault{Class: TooLarge, Detail: fmt.Sprintf("reply is larger than the limit of %d MiB", b.limit>>20)}
}
