package registry_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/etherscan"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evmrpc"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

func capture(t *testing.T, name string) string {
	return string(samples.Read(t, "wallet/"+name+".json"))
}

const lacking = `{"error":{"code":-32601,"message":"no such method"}}`

func result(value string) string { return `{"jsonrpc":"2.0","id":1,"result":` + value + `}` }

func resultOf[T any](t *testing.T, reply string) T {
	var envelope struct{ Result T }
	if err := json.Unmarshal([]byte(reply), &envelope); err != nil {
		t.Fatal(err)
	}
	return envelope.Result
}

// canned maps a fragment of a request's URL or body to its reply. The longest fragment wins.
type canned map[string]string

func (c canned) serve(t *testing.T) string {
	fragments := slices.SortedFunc(maps.Keys(c), func(a, b string) int { return len(b) - len(a) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked := r.URL.String() + string(body)
		if i := slices.IndexFunc(fragments, func(f string) bool { return strings.Contains(asked, f) }); i >= 0 {
			_, _ = io.WriteString(w, pageOf(c[fragments[i]], r.URL.Query()))
		} else {
			t.Errorf("unexpected request %s", asked)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (c canned) router(t *testing.T, kind string, chain wallet.Chain) *provider.Router {
	return (&rig{t: t}).openSpecs(provider.Options{}, provider.Spec{Type: kind, URL: c.serve(t), Chains: []wallet.Chain{chain}})
}

func (c canned) history(t *testing.T, kind string, chain wallet.Chain, address string, blocks span.Range) (provider.Page, error) {
	return c.router(t, kind, chain).History(t.Context(), provider.Query{Chain: chain, Wallet: address, Range: blocks})
}

// short writes a token as the captures' notes do.
func short(token string) string {
	if token == wallet.Native {
		return token
	}
	start := 4
	if strings.HasPrefix(token, "0x") {
		start = 6
	}
	return token[:start] + ".." + token[len(token)-4:]
}

func describeNet(net []wallet.Balance) string {
	var parts []string
	for _, b := range net {
		parts = append(parts, fmt.Sprintf("%s %+d", short(b.Token), b.Amount))
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

func describe(actions []wallet.Action) string {
	var parts []string
	for _, a := range actions {
		name := short(a.Token)
		if a.Kind == wallet.Fee {
			name = "fee"
		}
		parts = append(parts, fmt.Sprintf("%s %+d", name, a.Amount))
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

// readCapture reads a captured transaction as its sender, or as another wallet.
func readCapture(t *testing.T, kind provider.Type, name string, chain wallet.Chain, internal bool, as string) *wallet.Tx {
	replies := canned{
		"eth_chainId":               result(fmt.Sprintf(`"%#x"`, chain.ID())),
		"eth_getTransactionByHash":  capture(t, "evm-rpc/"+name+".tx"),
		"eth_getTransactionReceipt": capture(t, "evm-rpc/"+name+".receipt"),
		"eth_getBlockByNumber":      capture(t, "evm-rpc/"+name+".block"),
		"eth_call":                  result(`"0x"`),
		"trace_":                    lacking, "debug_": lacking, "eth_blockNumber": result(`"0x2000000"`),
		"txlistinternal": capture(t, "etherscan/empty"),
	}
	if internal {
		replies["txlistinternal"] = capture(t, "etherscan/"+name+".txlistinternal")
	}
	endpoints, err := fleet.New([]fleet.Spec{{URL: replies.serve(t)}}, fleet.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer endpoints.Close()
	sent := resultOf[struct{ Hash, From string }](t, replies["eth_getTransactionByHash"])
	if as == "" {
		as = sent.From
	}
	source := kind.Connect(provider.Conn{Client: wire.Client{Endpoint: endpoints.Endpoints()[0]}, Network: new(chain.Network())})
	tx, _, err := source.Reader.Read(t.Context(), as, sent.Hash)
	if err != nil {
		t.Fatal(err)
	}
	return tx
}

func TestEVMCapturesGiveTheirNetMovementsAndFees(t *testing.T) {
	for _, c := range []struct {
		name     string
		chain    wallet.Chain
		internal bool
		net, fee string
		node     string // the net that a plain node sees, where it sees less
	}{
		{"univ2_swap", "evm:1", true, "0x853d..b99e +462967761432322996701; native -150000000000000000", "8476160000000000", ""},
		{"univ3_token_to_eth", "evm:1", true, "0xa0b8..eb48 -150000000000; native +150306972002256248665", "34909296354536430", "0xa0b8..eb48 -150000000000"},
		{"univ3_eth_refund", "evm:1", true, "0xdac1..1ec7 +5000000; native -3918934703639028", "1426343346883920", "0xdac1..1ec7 +5000000; native -3938491503052277"},
		{"univ3_token_to_token", "evm:1", false, "0xa0b8..eb48 +2994089109716; 0xa47c..1acd -3000000000000000000000000", "74007294410979132", ""},
		{"base_swap", "evm:8453", true, "0x7299..19bc +10083924460996717903453391; native -5000000000000000", fmt.Sprint(137453783742 + 189594453007282), ""},
		{"weth_deposit", "evm:1", false, "0xc02a..6cc2 +60000000000000000; native -60000000000000000", "573135136941040", ""},
		{"weth_withdrawal", "evm:1", true, "0xc02a..6cc2 -500000000000000000; native +500000000000000000", "623723985380320", ""},
		{"failed", "evm:1", false, "", "569541142835320", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			explorer, node := readCapture(t, etherscan.Type(), c.name, c.chain, c.internal, ""), readCapture(t, evmrpc.Type(), c.name, c.chain, false, "")
			if got := describeNet(explorer.Net()); got != c.net || explorer.Fee.String() != c.fee {
				t.Errorf("etherscan: net %s, fee %s", got, explorer.Fee)
			}
			if c.node == "" {
				c.node = c.net
			}
			if got := describeNet(node.Net()); got != c.node || node.Fee.String() != c.fee {
				t.Errorf("node: net %s, fee %s", got, node.Fee)
			}
			if got := describe(node.AppendActions(nil)); strings.HasPrefix(c.name, "weth") && got != "fee -"+c.fee {
				t.Errorf("wrapping gives the actions %s", got)
			}
		})
	}
}

func TestTheCapturedSaleHasThePublishedIDs(t *testing.T) {
	var ids []string
	for _, a := range readCapture(t, etherscan.Type(), "univ3_token_to_eth", wallet.Ethereum, true, "").AppendActions(nil) {
		ids = append(ids, a.ID)
	}
	if slices.Sort(ids); !slices.Equal(ids, []string{"84abe4d5e808caf", "a78ced13bc64789", "cf92a61a46600c9"}) {
		t.Errorf("the ids are %v", ids)
	}
}

func TestACapturedNFTIsNoMovement(t *testing.T) {
	const positions = "0xc36442b4a4522e871399cd717abdd847ab11fe88"
	net := readCapture(t, evmrpc.Type(), "erc721_mint", wallet.Ethereum, false, "").Net()
	if len(net) == 0 || slices.ContainsFunc(net, func(b wallet.Balance) bool { return b.Token == positions }) ||
		!strings.Contains(capture(t, "evm-rpc/erc721_mint.receipt"), positions) {
		t.Errorf("the net is %s", describeNet(net))
	}
}

func TestCapturedPoisoningCostsItsVictimsNothing(t *testing.T) {
	logs := resultOf[struct {
		Logs []struct {
			Address, Data string
			Topics        []string
		}
	}](t, capture(t, "evm-rpc/poison.receipt")).Logs
	for _, log := range logs[:8] {
		victim := "0x" + log.Topics[1][26:]
		for _, a := range readCapture(t, evmrpc.Type(), "poison", wallet.Ethereum, false, victim).AppendActions(nil) {
			if a.Kind == wallet.Fee || a.Token == wallet.Native || a.Token == log.Address && strings.Trim(log.Data, "0x") == "" {
				t.Errorf("%s has %+v", victim, a)
			}
		}
	}
}

// explorerWith is an explorer with one list, from which it serves the rows of the blocks and the page asked for.
func explorerWith(action, reply string) canned {
	return canned{"eth_blockNumber": result(`"0x1000000"`), "module=account": listOf(), "action=" + action + "&address=": reply}
}

// pageOf cuts an explorer's list to what a request asks for. Any other reply stays as it is.
func pageOf(reply string, query url.Values) string {
	var list struct{ Result []json.RawMessage }
	if !query.Has("startblock") || json.Unmarshal([]byte(reply), &list) != nil || len(list.Result) == 0 {
		return reply
	}
	from, _ := strconv.Atoi(query.Get("startblock"))
	var rows []string
	for _, raw := range list.Result {
		var row struct {
			Block int `json:"blockNumber,string"`
		}
		if json.Unmarshal(raw, &row) == nil && row.Block >= from && query.Get("page") == "1" {
			rows = append(rows, string(raw))
		}
	}
	return listOf(rows...)
}

func TestEtherscanCapturedLists(t *testing.T) {
	const usdt = "0xdac1..1ec7 +1166000000; 0xdac1..1ec7 -1166000000"
	const internal = "native +12753569295737516; native +3276984942064000; native +3941437945815; native +8010911079839195; native +8038927562049820"
	for _, c := range []struct{ name, wallet, want string }{
		{"tokentx_1", "0x6e15887e2cec81434c16d587709f64603b39b545", usdt},
		{"tokentx_2", "0x6e15887e2cec81434c16d587709f64603b39b545", usdt},
		{"txlistinternal_1", "0xb8553d9ee35dd23bb96fbd679e651b929821969b", internal},
		{"txlistinternal_2", "0xb8553d9ee35dd23bb96fbd679e651b929821969b", internal},
		{"txlist_2", "0x4193122032b38236825bba166f42e54fc3f4a1ee",
			"fee -1256211863487000; fee -21000000000000; native +100000000000000000; native -20000000000000000; native -78722788136513000"},
		{"txlist_1", "0xafb7ed3bebe50e0b62fa862faba93e7a46e59ca7",
			"fee -1172565875000000; fee -1749393858013494; fee -421360000000000; fee -619620000000000; fee -8770431955500000; native +25000000000000000000; native +37451082560000003241; native +389359660000000000; native +5000000000000000000; native +6000000000000000000; native +999654250016677000; native -24999091140480736000; native -37840020860000003241; native -4990351186625000000; native -5999300000000000000; native -998426505016677000"},
	} {
		action, _, _ := strings.Cut(c.name, "_")
		page, err := explorerWith(action, capture(t, "etherscan/"+c.name)).history(t, "etherscan", wallet.Ethereum, c.wallet, span.Range{To: 1 << 24})
		if got := describe(page.Actions); err != nil || got != c.want {
			t.Errorf("%s: %s: %v", c.name, got, err)
		}
	}
}

func TestCapturedErrorsAreUnderstood(t *testing.T) {
	node := func(reply string) canned {
		return canned{"eth_chainId": result(`"0x1"`), "eth_blockNumber": result(`"0x1000000"`), "eth_getLogs": reply}
	}
	for _, c := range []struct {
		kind    string
		replies canned
		class   fleet.Class
		is      error
	}{
		{"etherscan", explorerWith("txlist", capture(t, "etherscan/error_chain_not_free")), fleet.Unsupported, provider.ErrInvalid},
		{"etherscan", explorerWith("txlist", capture(t, "etherscan/error_free_tier_busy")), fleet.RateLimited, provider.ErrUnavailable},
		{"evm-rpc", node(capture(t, "evm-rpc/error_pruned_state")), fleet.Pruned, provider.ErrInvalid},
		// The node refuses even one block, so the fault is neither an outage nor final.
		{"evm-rpc", node(capture(t, "evm-rpc/error_getlogs_range")), fleet.ServerError, nil},
	} {
		_, err := c.replies.history(t, c.kind, wallet.Ethereum, wallet.ZeroAddress, span.Range{To: 50_000})
		for _, sentinel := range []error{provider.ErrInvalid, provider.ErrUnavailable} {
			if fleet.ClassOf(err) != c.class || errors.Is(err, sentinel) != errors.Is(c.is, sentinel) {
				t.Errorf("want %s and %v, got %s: %v", c.class, c.is, fleet.ClassOf(err), err)
			}
		}
	}
}

func TestCapturedLogsLeadToTheirTransaction(t *testing.T) {
	const hash, block = "0x00eea6359d247c9433d32620358555a0fd3265378ff146b9511b7cff1ecb7829", 0xa46494
	logs := capture(t, "evm-rpc/getlogs")
	place := `"blockNumber":"0xa46494","blockHash":"0x54854f74a7cee57759b269742fe15e6a2fe5525f5d46d45e4c7ecb9f7ec91350"`
	page, err := canned{
		"eth_chainId": result(`"0x1"`), "eth_blockNumber": result(`"0x1000000"`), "eth_getLogs": logs,
		"trace_": lacking, "debug_": lacking, "eth_getBalance": lacking, "eth_call": result(`"0x"`),
		"eth_getTransactionByHash":  result(fmt.Sprintf(`{"hash":%q,"from":%q,"value":"0x0"}`, hash, wallet.ZeroAddress)),
		"eth_getTransactionReceipt": result(fmt.Sprintf(`{"transactionHash":%q,%s,"logs":%s}`, hash, place, resultOf[json.RawMessage](t, logs))),
		"eth_getBlockByNumber":      result(`{"timestamp":"0x5f4dea3c",` + strings.Replace(place, "blockHash", "hash", 1) + `}`),
	}.history(t, "evm-rpc", wallet.Ethereum, "0xba215f7be6c620da3f8240b82741eaf3c5f5d786", span.At(block))
	if got := describe(page.Actions); err != nil || got != "0xfc4b..50e3 +177" || page.Quality != wallet.TokensOnly {
		t.Errorf("%s page of %s: %v", page.Quality, got, err)
	}
}

// The example mixes quoted and bare values. Its placeholders are filled in.
func TestMoralisDocumentedExampleDecodes(t *testing.T) {
	const me, them = "0x1111111111111111111111111111111111111111", "0x2222222222222222222222222222222222222222"
	var example json.RawMessage = []byte(capture(t, "moralis/wallet_history.doc_example"))
	compact, _ := json.Marshal(example)
	reply := strings.NewReplacer(`"from_address":"YOUR_ADDRESS"`, `"from_address":"`+me+`"`, "YOUR_ADDRESS", them,
		"YOUR_HASH", "0x"+strings.Repeat("ab", 32), `"cursor_example"`, "null").Replace(string(compact))
	page, err := canned{"dateToBlock": `{"block":13000000,"timestamp":1}`, "history": reply}.history(t, "moralis", wallet.Ethereum, me, span.At(12386788))
	if got := describe(page.Actions); err != nil || got != "0x2222..2222 -650000000000000000; fee -1102500000000000; native -115580000000000000" {
		t.Errorf("%s: %v", got, err)
	}
}
