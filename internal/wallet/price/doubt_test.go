package price_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
)

func TestAQuoteThatItsServiceDoubtsIsNoPrice(t *testing.T) {
	token := "0x" + strings.Repeat("11", 20)
	at := func(seconds int64) price.Key {
		return price.Key{Chain: wallet.Ethereum, Token: token, Time: time.Unix(seconds, 0)}
	}
	for name, c := range map[string]struct {
		reply string
		keys  []price.Key
		want  string
	}{
		"one time":           {`"price":4000,"timestamp":600,"confidence":0.01`, []price.Key{at(600)}, "[<nil>] doubts 1"},
		"no confidence":      {`"price":4000,"timestamp":600,"confidence":0`, []price.Key{at(600)}, "[<nil>] doubts 1"},
		"just enough":        {`"price":4000,"timestamp":600,"confidence":0.5`, []price.Key{at(600)}, "[4000] doubts 0"},
		"not rated":          {`"price":4000,"timestamp":600,"confidence":null`, []price.Key{at(600)}, "[4000] doubts 0"},
		"a rating by coin":   {`"confidence":"0.2","prices":[{"price":4,"timestamp":600},{"price":5,"timestamp":900}]`, []price.Key{at(600), at(900)}, "[<nil> <nil>] doubts 2"},
		"a rating each time": {`"prices":[{"price":4,"timestamp":600,"confidence":4.9e-1},{"price":5,"timestamp":900,"confidence":0.9}]`, []price.Key{at(600), at(900)}, "[<nil> 5] doubts 1"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"coins":{"ethereum:%s":{%s}}}`, token, c.reply)
		}))
		t.Cleanup(server.Close)
		client, err := price.New([]price.Spec{{Type: price.DefiLlama, URL: server.URL}}, price.Options{})
		if err != nil {
			t.Fatal(err)
		}
		prices, pricesErr := client.Prices(t.Context(), c.keys)
		doubted, doubtedErr := client.Doubted(t.Context(), c.keys)
		var found []any
		for _, key := range c.keys {
			found = append(found, prices[key])
		}
		if got := fmt.Sprint(found, " doubts ", len(doubted)); got != c.want || pricesErr != nil || doubtedErr != nil {
			t.Errorf("%s: %s, %v, %v; want %s", name, got, pricesErr, doubtedErr, c.want)
		}
	}
}
