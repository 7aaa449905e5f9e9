package registry_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

// tamperer splices bytes into one of a world's replies.
type tamperer struct {
	mu      sync.Mutex
	world   *walletsim.World
	replies int // to leave alone first
	at, cut int
	patch   []byte
}

func (h *tamperer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	reply := httptest.NewRecorder()
	h.world.ServeHTTP(reply, r)
	body := reply.Body.Bytes()
	if h.replies--; h.replies == -1 && len(body) > 0 {
		// Whole values are replaced, since broken JSON never reaches a parser.
		start := h.at % len(body)
		start += bytes.IndexByte(body[start:], ':') + 1
		end := start + max(0, bytes.IndexAny(body[start:], ",}"))
		body = bytes.Join([][]byte{body[:start], h.patch, body[min(end+h.cut, len(body)):]}, nil)
	}
	w.WriteHeader(reply.Code)
	_, _ = io.Copy(w, bytes.NewReader(body))
}

// Whatever a provider sends, the result is an error or a page that can be stored.
func FuzzProviders(f *testing.F) {
	for i := range subjects {
		for j, patch := range []string{`null`, `-1`, `"1e999999"`, `"\u0000\u001b"`, `[]`, `"0x` + strings.Repeat("f", 64) + `"`} {
			f.Add(uint8(i), uint8(j*j), uint16(97*j+i), uint8(0), []byte(patch))
		}
	}
	handler := &tamperer{}
	server := httptest.NewServer(handler)
	f.Cleanup(server.Close)
	f.Fuzz(func(t *testing.T, subject, replies uint8, at uint16, cut uint8, patch []byte) {
		s := subjects[int(subject)%len(subjects)]
		world := walletsim.New(walletsim.Config{Chain: string(s.chain), TxPerWallet: 12, Span: 4, Wallets: 1, HeadTime: time.Unix(1_750_000_000, 0)})
		handler.mu.Lock()
		handler.world, handler.replies, handler.at, handler.cut, handler.patch = world, int(replies%64), int(at), int(cut/224), patch
		handler.mu.Unlock()
		r := &rig{World: world, t: t, url: server.URL, chain: s.chain, wallet: world.Address(0)}
		router, q := r.open(s.kind), r.query(0)
		q.MinQuality = s.quality
		page, err := router.History(t.Context(), q)
		if err == nil {
			storable(t, q, page)
			_, err = router.Balances(t.Context(), r.chain, r.wallet, []string{r.SpamToken()})
		}
		if err != nil && text.Clean(err.Error()) != err.Error() {
			t.Errorf("the error is not clean: %q", err)
		}
	})
}

func storable(t *testing.T, q provider.Query, page provider.Page) {
	if page.Covered.Empty() || page.Covered.From != q.Range.From || page.Covered.To > q.Range.To {
		t.Errorf("asked for %s, covered %s", q.Range, page.Covered)
	}
	for _, account := range page.Accounts {
		if _, err := q.Chain.Address(account); err != nil {
			t.Error(err)
		}
	}
	ids := map[string]bool{}
	for _, a := range page.Actions {
		_, badHash := q.Chain.TxHash(a.TxHash)
		_, badToken := q.Chain.Address(a.Token)
		if ids[a.ID] || badHash != nil || badToken != nil && a.Token != wallet.Native || !page.Covered.Contains(a.Block) ||
			a.Amount.Sign() == 0 || a.Amount.BitLen() > 256 || a.Kind == wallet.Fee && a.Amount.Sign() > 0 ||
			a.Decimals < 0 || a.Decimals > 255 || a.TxIndex < wallet.NoIndex || a.Time.Year() < 1970 || a.Time.Year() > 9999 || text.Clean(a.Symbol) != a.Symbol {
			t.Errorf("the action is %+v", a)
		}
		ids[a.ID] = true
	}
}
