package chaintxs

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/bech32"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

func field(number protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
}

func txOf(memo, typeURL, message string) string {
	return field(1, field(1, field(1, typeURL), field(2, message)), field(2, memo))
}

func blockOf(height int64, txs ...string) cosmos.Block {
	block := eventstest.Block(height, "")
	block.Txs = nil
	for _, raw := range txs {
		block.Txs = append(block.Txs, cosmos.Tx{Hash: cosmos.HashTx([]byte(raw))})
		block.Details = append(block.Details, cosmos.TxDetail{Raw: []byte(raw)})
	}
	return block
}

// fileOf describes the message t.NAME, whose fields are strings, or bytes that hold an account's
// address if they are called owner.
func fileOf(name string, fields ...string) string {
	const label, number, kind = "\x20\x01", "\x18", "\x28"
	var described string
	for i, f := range fields {
		spec := kind + "\x09"
		if f == "owner" {
			spec = kind + "\x0c" + field(8, field(65007, "types.AccAddress"))
		}
		described += field(2, field(1, f), number, string(rune(i+1)), label, spec)
	}
	return field(2, "t") + field(4, field(1, name), described)
}

type node struct{ files []string }

func (n *node) Descriptors(context.Context, []string) (files [][]byte, _ error) {
	for _, file := range n.files {
		files = append(files, []byte(file))
	}
	return files, nil
}

type site struct {
	*testing.T
	db       *pg.DB
	handlers []events.Handler
	node     *node
	keeper   *Keeper
}

func newSite(t *testing.T, files ...string) site {
	s := site{T: t, handlers: New(config.ChainMessages{}), node: &node{files}}
	s.db = eventstest.Open(t, s.handlers...)
	s.keeper = &Keeper{DB: s.db, Messages: s.handlers[1].(*Messages), Nodes: s.node, Log: slog.New(slog.DiscardHandler)}
	s.keep()
	return s
}

func (s site) keep() {
	eventstest.Must(s.T, s.keeper.Learn(s.Context()))
	eventstest.Must(s.T, s.keeper.Mend(s.Context()))
}

func (s site) store(blocks ...cosmos.Block) {
	for _, h := range s.handlers {
		eventstest.Store(s.T, s.db, h, blocks...)
	}
}

func (s site) expect(query string, want ...string) {
	s.Helper()
	eventstest.Expect(s.T, s.db, query, want...)
}

func TestNothingInABlockFailsItsCommit(t *testing.T) {
	t.Parallel()
	s := newSite(t, fileOf("Note", "text"))
	note := txOf("a\x00\xff", "/t.Note", field(1, "b\x00"))
	block := blockOf(1, note, note, "", "\x08\x01\x12\x03abc", `{"votes":[]}`, txOf("", "/t.Note", "\x0a\x7f"), txOf("", "/t.\x00", ""), txOf("", "/t.Other", ""), txOf("", "/t.Other", ""))
	block.Txs[1].Code = 7
	block.Details[1].Log = "no\x00"
	block.Details[8].Decoded = [][]byte{[]byte(`{"n":1e999999,"s":"\u0000\ud800"}`)}
	s.store(block)
	s.expect("SELECT tx_index, message_count, length(raw), memo IS NULL FROM chain_transactions WHERE tx_index BETWEEN 1 AND 6 ORDER BY 1",
		"1,1,,f", "2,0,0,t", "3,0,7,t", "4,0,12,t", "5,1,,f", "6,0,14,t")
	s.expect(`SELECT memo = '"a\x00\xff"', error = '"no\x00"' FROM chain_transactions WHERE code = 7`, "t,t")
	s.expect("SELECT event_idx, field, reason FROM indexer_anomalies ORDER BY 1, 2", "0,memo,escaped", "1,error,escaped", "1,memo,escaped")
	s.expect("SELECT tx_index, coalesce(body->>'text', body->>'n'), undecoded, length(raw) FROM chain_messages WHERE tx_index > 0 ORDER BY 1",
		"1,b\uFFFD,,4", `5,,"malformed t.Note",2`, `7,,"unknown type t.Other",0`, "8,1e999999,,0")
}

func TestAnUpgradeAddsFieldsAndKeepsRemovedTypes(t *testing.T) {
	t.Parallel()
	s := newSite(t, fileOf("Note", "text"), fileOf("Old", "text"))
	var many []string // more than a page
	for range pageRows + 1 {
		many = append(many, txOf("", "/t.Note", field(1, "a")+field(2, "b")))
	}
	s.store(blockOf(1, many...), blockOf(2, txOf("", "/t.New", field(1, "c"))))
	s.expect("SELECT undecoded, count(*), count(body) FROM chain_messages GROUP BY 1 ORDER BY 1", `"unknown field in t.Note",501,501`, `"unknown type t.New",1,0`)

	s.node.files = []string{fileOf("Note", "text", "more"), fileOf("New", "text")}
	s.keep()
	s.store(blockOf(3, txOf("", "/t.Old", field(1, "d"))))
	s.expect("SELECT body->>'text', body->>'more', count(*), count(raw), count(undecoded) FROM chain_messages GROUP BY 1, 2 ORDER BY 1", "a,b,501,0,0", "c,,1,0,0", "d,,1,0,0")
	if problems := s.keeper.Problems(); len(problems) > 0 {
		t.Errorf("still warns: %v", problems)
	}
}

func TestAddressesInBytesWaitForTheChainsPrefix(t *testing.T) {
	t.Parallel()
	s := newSite(t, fileOf("Own", "owner"))
	owner := bytes.Repeat([]byte{7}, 20)
	block := blockOf(1, txOf("", "/t.Own", field(1, string(owner))))
	block.Events = []cosmos.Event{cosmos.NewEvent("tx", 0, 0, "acc_seq", bech32.Encode("thor", owner)+"/4")}
	s.store(block)
	s.expect("SELECT undecoded FROM chain_messages", `"unknown address prefix"`)
	s.keep()
	s.expect("SELECT body->>'owner' FROM chain_messages WHERE undecoded IS NULL", bech32.Encode("thor", owner))
}

func TestASignerIsFoundByItsKeyWhereNoEventNamesIt(t *testing.T) {
	// The key and the address of the mnemonic "abandon abandon ... about".
	const address = "cosmos19rl4cm2hmr8afy4kldpxz3fka4jguq0auqdal4"
	key, _ := base64.StdEncoding.DecodeString("Ak9OKtmcNNYLm6YoPJQxqEGK+GcyEpYfl6d7Y3f80Fti")
	_, data, _ := bech32.Decode([]byte(address))
	raw := txOf("", "/t.M", field(1, bech32.Encode("cosmos", make([]byte, 20)))+field(2, bech32.Encode("cosmosvaloper", data))) +
		field(2, field(1, field(1, field(1, "/cosmos.crypto.secp256k1.PubKey"), field(2, field(1, string(key))))))
	if got := (&entry{envelope: openEnvelope([]byte(raw))}).signers(); len(got) != 1 || got[0] != address {
		t.Errorf("got %q", got)
	}
}

func TestWhatCountsAsAnAddress(t *testing.T) {
	account, contract := bech32.Encode("lava@", bytes.Repeat([]byte{1}, 20)), bech32.Encode("osmo", bytes.Repeat([]byte{2}, 32))
	const evm = "0x52908400098527886E0F7030069857D2E4169EE7"
	for message, want := range map[string]string{
		field(6, field(6, account), field(6, "2")):           account, // tags and lengths that are letters
		field(3, `{"send":{"to":"`+contract+`"}}`):           contract,
		field(1, strings.ToUpper(account)):                   account,
		field(1, account+"-admin"):                           account,
		field(1, evm):                                        strings.ToLower(evm),
		field(1, "5factory/"+account+"/coin"):                "",
		field(1, account[:len(account)-1]+"q"):               "",
		field(1, evm+"00"):                                   "",
		field(1, bech32.Encode("osmopub", make([]byte, 38))): "",
	} {
		found := finder{}
		found.inField([]byte(message), 0)
		if got := strings.Join(found.sorted(), " "); got != want {
			t.Errorf("in %q: got %q; want %q", message, got, want)
		}
	}
}

func TestDescriptorSetsAsUsersSaveThem(t *testing.T) {
	set := field(1, fileOf("Note", "text"))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(set))
	eventstest.Must(t, packer.Close())
	path := filepath.Join(t.TempDir(), "set")
	for content, refusal := range map[string]string{set: "", packed.String(): "", packed.String()[:20]: "unexpected EOF", "": "describes no file", `{"file":[]}`: "buf build"} {
		eventstest.Must(t, os.WriteFile(path, []byte(content), 0o600))
		types, err := readSets([]string{path})
		if refusal == "" && types["t.Note"] == nil || refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
			t.Errorf("%q: got %v; want %q", content, err, refusal)
		}
	}
}

func TestAFileDoesNotReplaceWhatANodeHasSaid(t *testing.T) {
	t.Parallel()
	s := newSite(t, fileOf("Note", "text", "more"))
	older := codec.Definitions{}
	eventstest.Must(t, older.AddFile([]byte(fileOf("Note", "text"))))
	if changed, err := saveTypes(t.Context(), s.db, older, fromFile); changed != 0 || err != nil {
		t.Errorf("%d types changed, %v", changed, err)
	}
}

// FuzzEntries gives any bytes to the three decoders, whose rows must have their columns.
func FuzzEntries(f *testing.F) {
	f.Add([]byte(txOf("memo", "/t.Note", field(1, bech32.Encode("a", make([]byte, 20)))) + field(2, field(2, field(1, field(1, "u"), field(2, "5"))))))
	handlers := New(config.ChainMessages{})
	one := span.Set{span.At(1)}
	f.Fuzz(func(t *testing.T, raw []byte) {
		all := events.Decode(handlers, []span.Set{one, one, one}, one.Hull(), []cosmos.Block{blockOf(1, string(raw))})
		for _, rows := range all {
			eventstest.Must(t, rows.Resolve(t.Context(), nil))
		}
		if all[0].Len() != 1 {
			t.Fatalf("one entry gave %d rows", all[0].Len())
		}
	})
}
