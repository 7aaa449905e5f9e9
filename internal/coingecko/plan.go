package coingecko

import (
	"cmp"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

const (
	// PublicURL serves callers with a demo key or none.
	PublicURL = "https://" + publicHost + "/api/v3"
	proURL    = "https://" + proHost + "/api/v3"

	publicHost = "api.coingecko.com"
	proHost    = "pro-api.coingecko.com"
	demoHeader = "x-cg-demo-api-key"
	proHeader  = "x-cg-pro-api-key"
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
	limiter    *rate.Limiter
}

// limiters holds a *rate.Limiter for each host and key, since CoinGecko counts calls by those
// and not by the part of Basalt that makes them.
var limiters sync.Map

func planOf(endpoint *fleet.Endpoint, rateLimit float64) plan {
	address, header := endpoint.Address("", nil)
	u, _ := url.Parse(address) // the fleet has checked it
	keyIn := func(name string) string {
		return cmp.Or(header.Get(name), u.Query().Get(strings.ReplaceAll(name, "-", "_")))
	}
	host := strings.ToLower(u.Host)
	pace := rate.Inf // any host but CoinGecko's own is paced by its 429s alone
	switch {
	case host == proHost:
		pace = rate.Every(time.Minute / 200)
	case host == publicHost && keyIn(demoHeader) != "":
		pace = rate.Every(time.Minute / 25)
	case host == publicHost:
		pace = rate.Every(time.Minute / 5)
	}
	shared, _ := limiters.LoadOrStore(host+" "+keyIn(demoHeader)+keyIn(proHeader), rate.NewLimiter(pace, 1))
	p := plan{dateLayout: "02-01-2006", limiter: shared.(*rate.Limiter)}
	if rateLimit > 0 {
		p.limiter.SetLimit(rate.Limit(rateLimit))
	}
	if host == proHost || host != publicHost && keyIn(proHeader) != "" {
		p.dateLayout = time.DateOnly
	}
	return p
}
