package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

var secret = strings.Repeat("k9", 32)

type prompter struct {
	got string
	err error
}

func (p *prompter) Prompt(_ context.Context, chain wallet.Chain, addresses []string, block int64) (int, error) {
	p.got = fmt.Sprintf("%s %d %.6s", chain, block, addresses)
	return len(addresses), p.err
}

func post(p *prompter, body io.Reader, signature string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(http.MethodPost, "/", body), httptest.NewRecorder()
	request.Header.Set("x-signature", signature)
	NewMoralis(secret, p, slog.New(slog.DiscardHandler)).ServeHTTP(reply, request)
	return reply
}

func TestSDKSignatureVector(t *testing.T) {
	ping, p := samples.Read(t, "wallet/moralis-streams/test_ping.json"), &prompter{}
	reply := post(p, bytes.NewReader(ping), "0x3c4b2e6b07e386f97198eb2dc639f7901f00a5d3ec1b8c8effe4838920d71829")
	if reply.Code != http.StatusOK || p.got != "" {
		t.Fatalf("the ping got %d %s and prompted %q", reply.Code, reply.Body, p.got)
	}
}

func TestDocumentedDeliveries(t *testing.T) {
	for name, want := range map[string]string{
		"erc20Transfers": "evm:5 8037952 [0x0041 0x0a46 0xe496]",
		"txsInternal":    "evm:1 15988462 [0x1111 0xc02a]",
		"nftTransfers":   "evm:80001 29381772 [0x74f6 0xe496]",
	} {
		body, p := samples.Read(t, "wallet/moralis-streams/"+name+".json"), &prompter{}
		if reply := post(p, bytes.NewReader(body), Sign(body, secret)); reply.Code != http.StatusOK || p.got != want {
			t.Errorf("%s got %d %s and prompted %q, want %q", name, reply.Code, reply.Body, p.got, want)
		}
	}
}

const transfer = `{"chainId": "0x2105", "block": {"number": 7},
	"txs": [{"fromAddress": "0xABCD000000000000000000000000000000000001", "toAddress": null}]}`

func TestStatuses(t *testing.T) {
	huge := strings.Repeat(" ", MaxBody+1)
	for name, c := range map[string]struct {
		body, signature string // "=" stands for the right one
		chunked         bool
		err             error
		status          int
		prompted        string
	}{
		"signed":               {body: transfer, signature: "=", status: 200, prompted: "evm:8453 7 [0xabcd]"},
		"unsigned":             {body: transfer, status: 401},
		"another secret":       {body: transfer, signature: Sign([]byte(transfer), "other"), status: 401},
		"other bytes":          {body: transfer + "\n", signature: Sign([]byte(transfer), secret), status: 401},
		"malformed, unsigned":  {body: "{", signature: "0x00", status: 401},
		"malformed":            {body: "{", signature: "=", status: 400},
		"not a delivery":       {body: `{}`, signature: "=", status: 400},
		"null":                 {body: `null`, signature: "=", status: 400},
		"no chain":             {body: `{"chainId": "", "txs": [{}]}`, signature: "=", status: 400},
		"not an EVM chain":     {body: `{"chainId": "solana"}`, signature: "=", status: 400},
		"no block number":      {body: `{"chainId": "0x1", "block": {"number": "soon"}}`, signature: "=", status: 400},
		"too large":            {body: huge, signature: "0x00", status: 413},
		"too large, in chunks": {body: huge, signature: "0x00", chunked: true, status: 413},
		"not committed":        {body: transfer, signature: "=", err: errors.New("down"), status: 503, prompted: "evm:8453 7 [0xabcd]"},
	} {
		if c.signature == "=" {
			c.signature = Sign([]byte(c.body), secret)
		}
		var body io.Reader = strings.NewReader(c.body)
		if c.chunked {
			body = io.MultiReader(body)
		}
		p := &prompter{err: c.err}
		if reply := post(p, body, c.signature); reply.Code != c.status || p.got != c.prompted {
			t.Errorf("%s: %d %s, prompted %q; want %d, %q", name, reply.Code, reply.Body, p.got, c.status, c.prompted)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(transfer))
	f.Add([]byte(`{"chainId":1,"logs":[{"topic1":"0x0000000000000000000000000a46413965858a6ac4ed5184d7643dc055a4fea3","triggered_by":["x"]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		p, err := parse(body)
		for _, address := range p.addresses {
			if canonical, _ := p.chain.Address(address); err != nil || canonical != address || p.block < 0 {
				t.Fatalf("%q gave %+v, %v", body, p, err)
			}
		}
	})
}
