package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// maxWarnings is the most parameters that a reply names as ignored.
const maxWarnings = 10

// parameters lists the query parameters of each route, as openapi.yaml has them.
var parameters = sync.OnceValue(func() map[string][]string {
	type parameter struct {
		Ref      string `yaml:"$ref"`
		Name, In string
	}
	var file struct {
		Paths map[string]struct {
			Get struct{ Parameters []parameter }
		}
		Components struct{ Parameters map[string]parameter }
	}
	if err := yaml.Unmarshal(openAPI, &file); err != nil {
		panic(err)
	}
	known := map[string][]string{}
	for path, methods := range file.Paths {
		for _, p := range methods.Get.Parameters {
			p = cmp.Or(file.Components.Parameters[strings.TrimPrefix(p.Ref, "#/components/parameters/")], p)
			if p.In == "query" {
				known["GET "+path] = append(known["GET "+path], p.Name)
			}
		}
	}
	return known
})

// warning passes on only the parameters that a route understands, and names each of the others in a Warning header.
func warning(route Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		known := parameters()[route.Pattern]
		query, malformed := url.ParseQuery(r.URL.RawQuery)
		if malformed != nil {
			w.Header().Add("Warning", `299 basalt "a part of the query is malformed, and was ignored"`)
		}
		for _, name := range slices.Sorted(maps.Keys(query)) {
			if slices.Contains(known, name) {
				continue
			}
			query.Del(name)
			if len(w.Header().Values("Warning")) < maxWarnings {
				w.Header().Add("Warning", fmt.Sprintf(`299 basalt "the parameter %.40s was ignored; this route takes %s"`,
					url.QueryEscape(name), cmp.Or(strings.Join(known, ", "), "none")))
			}
		}
		r = r.Clone(r.Context())
		r.URL.RawQuery = query.Encode()
		route.Handler.ServeHTTP(w, r)
	})
}

func readPaging(r *http.Request) (p store.Paging, err error) {
	query := r.URL.Query()
	p = store.Paging{Cursor: query.Get("cursor"), Limit: defaultLimit, Order: store.ParseOrder(query.Get("sort"))}
	if limit := query.Get("limit"); limit != "" {
		p.Limit, err = strconv.Atoi(limit)
		if err != nil || p.Limit < 1 || p.Limit > maxLimit {
			return p, badRequest(fmt.Errorf("limit is %.20q: want a number from 1 to %d", limit, maxLimit))
		}
	}
	var periodErr, tokenErr, signalsErr error
	p.Period, periodErr = readPeriod(query)
	p.Token, tokenErr = readToken(query.Get("token"), cmp.Or(r.PathValue("chain"), query.Get("chain")))
	p.Signals, signalsErr = readSignalFilter(query)
	return p, badRequest(cmp.Or(periodErr, tokenErr, signalsErr))
}

var (
	agoPattern  = regexp.MustCompile(`^(\d{1,4})([mhdw])$`)
	agoUnits    = map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
	unixPattern = regexp.MustCompile(`^\d{10}$`)
)

func readPeriod(query url.Values) (store.Period, error) {
	period, err := syncer.ParsePeriod(query.Get("year"), query.Get("from"), query.Get("to"))
	since := strings.ToLower(strings.TrimSpace(query.Get("since")))
	ago := agoPattern.FindStringSubmatch(since)
	switch {
	case err != nil || since == "" || since == "all":
	case !period.From.IsZero():
		err = errors.New("give only one of since, from and year")
	case ago != nil:
		n, _ := strconv.Atoi(ago[1])
		period.From = time.Now().Add(-time.Duration(n) * agoUnits[ago[2]])
	case unixPattern.MatchString(since):
		seconds, _ := strconv.ParseInt(since, 10, 64)
		period.From = time.Unix(seconds, 0)
	default:
		period.From, err = syncer.ParseTime("since", query.Get("since"))
		if err != nil {
			err = fmt.Errorf("%w, or a time ago such as 24h or 7d", err)
		}
	}
	return period, err
}

// readToken gives the wrapped coin of a chain, if one is named, as the coin that it is booked as.
func readToken(token, chainName string) (string, error) {
	token = strings.TrimSpace(text.Clean(token))
	if len(token) > 100 {
		return "", errors.New("token is longer than 100 characters: want an address, a symbol or native")
	}
	chain, err := wallet.ParseChain(chainName)
	if err == nil && token != "" && strings.EqualFold(token, chain.Network().Wrapped) {
		return wallet.Native, nil
	}
	return token, nil
}

// listed returns the values of a parameter that may be repeated, or hold several between commas.
func listed(query url.Values, name string) []string {
	return strings.FieldsFunc(strings.Join(query[name], ","), func(r rune) bool { return r == ',' })
}

func readSignalFilter(query url.Values) (f store.SignalFilter, err error) {
	for _, name := range listed(query, "type") {
		kind := ledger.Type(strings.ToUpper(strings.TrimSpace(name)))
		if !slices.Contains([]ledger.Type{ledger.Buy, ledger.Sell, ledger.Swap}, kind) {
			return f, fmt.Errorf("type is %.20q: want BUY, SELL or SWAP", name)
		}
		f.Types = append(f.Types, kind)
	}
	for _, name := range listed(query, "nature") {
		nature, err := ledger.ParseNature(name)
		if err != nil {
			return f, err
		}
		f.Natures = append(f.Natures, nature)
	}
	var leastErr, mostErr error
	f.AtLeast, leastErr = readDollars(query, "min_usd")
	f.AtMost, mostErr = readDollars(query, "max_usd")
	if f.AtMost.Known() && f.AtLeast.Compare(f.AtMost) > 0 {
		return f, errors.New("min_usd is above max_usd")
	}
	return f, cmp.Or(leastErr, mostErr)
}

func readDollars(query url.Values, name string) (ledger.Decimal, error) {
	given := strings.TrimSpace(query.Get(name))
	if given == "" {
		return ledger.Decimal{}, nil
	}
	usd, err := ledger.ParseDecimal(text.Clip(given, 60))
	if err != nil {
		return usd, fmt.Errorf("%s is %.20q: want dollars in plain digits, such as 2500.50", name, given)
	}
	return usd, nil
}
