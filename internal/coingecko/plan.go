package coingecko

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	// PublicURL serves callers with a demo key or none.
	PublicURL = "https://" + publicHost + "/api/v3"
	proURL    = "https://" + proHost + "/api/v3"

	publicHost = "api.coingecko.com"
	proHost    = "pro-api.coingecko.com"
	demoHeader = "x-cg-demo-api-key"
	proHeader  = "x-cg-pro-api-key"

	longestGap = 24 * time.Hour
)

// KeyHeader returns the header that carries a key to the API at address.
func KeyHeader(address, key string) map[string]string {
	switch {
	case key == "":
		return nil
	case strings.Contains(address, "pro-api"):
		return map[string]string{proHeader: key}
	}
	return map[string]string{demoHeader: key}
}

// plan is what differs between the keyless, demo and pro APIs.
type plan struct {
	dateLayout string
	gap        time.Duration // the rest after each call
	line       *line
}

// lines holds a *line for each host and key, since CoinGecko counts calls by those
// and not by the part of Basalt that makes them.
var lines sync.Map

// line lets calls through one at a time. It outlasts a reload, so it keeps no setting.
type line struct {
	front  chan struct{} // held by the call that goes next, and guards freeAt
	freeAt time.Time
}

// wait returns when it is a call's turn, and holds the next one back for gap.
func (l *line) wait(ctx context.Context, gap time.Duration) error {
	select {
	case l.front <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-l.front }()
	if err := sleep.For(ctx, time.Until(l.freeAt)); err != nil {
		return err
	}
	l.freeAt = time.Now().Add(gap)
	return nil
}

func planOf(endpoint *fleet.Endpoint, rateLimit float64) plan {
	address, header := endpoint.Address("", nil)
	u, _ := url.Parse(address) // the fleet has checked it
	keyIn := func(name string) string {
		return cmp.Or(header.Get(name), u.Query().Get(strings.ReplaceAll(name, "-", "_")))
	}
	host := strings.ToLower(u.Host)
	shared, _ := lines.LoadOrStore(host+" "+keyIn(demoHeader)+keyIn(proHeader), &line{front: make(chan struct{}, 1)})
	p := plan{dateLayout: "02-01-2006", line: shared.(*line)}
	switch { // any host but CoinGecko's own is paced by its 429s alone
	case rateLimit > 0:
		p.gap = time.Duration(min(float64(time.Second)/rateLimit, float64(longestGap)))
	case host == proHost:
		p.gap = time.Minute / 200
	case host == publicHost && keyIn(demoHeader) != "":
		p.gap = time.Minute / 25
	case host == publicHost:
		p.gap = time.Minute / 5
	}
	if host == proHost || host != publicHost && keyIn(proHeader) != "" {
		p.dateLayout = time.DateOnly
	}
	return p
}
