package walletsim

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
)

const (
	signaturePage = 1000
	rent          = 2_039_280
	plenty        = 1 << 60 // every balance before a transaction
	tokenProgram  = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"
)

var solanaMethods = map[string]func(*World, *call){
	"getGenesisHash":          func(_ *World, c *call) { c.WriteString(`"5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d"`) },
	"getSlot":                 func(w *World, c *call) { c.printf("%d", w.Head()) },
	"getFirstAvailableBlock":  func(w *World, c *call) { c.printf("%d", w.cfg.FirstSlot) },
	"getBlocksWithLimit":      (*World).getBlocksWithLimit,
	"getBlockTime":            (*World).getBlockTime,
	"getSignaturesForAddress": (*World).getSignatures,
	"getTransaction":          (*World).getTransaction,
	"getTokenAccountsByOwner": (*World).getTokenAccounts,
	"getMultipleAccounts":     (*World).getMints,
	"getBalance":              (*World).getLamports,
}

// skipped reports whether a slot has no time to ask for.
func skipped(slot int64) bool { return slot%64 == 0 }

func (w *World) getBlocksWithLimit(c *call) {
	slot := max(param[int64](c, 0), w.cfg.FirstSlot)
	if skipped(slot) {
		slot++
	}
	c.WriteByte('[')
	if slot <= w.Head() {
		c.printf("%d", slot)
	}
	c.WriteByte(']')
}

func (w *World) getBlockTime(c *call) {
	if slot := param[int64](c, 0); skipped(slot) {
		c.fail(-32009, "Slot was skipped, or missing in long-term storage")
	} else {
		c.printf("%d", w.Time(slot).Unix())
	}
}

// account is one account of a transaction.
type account struct {
	key           string
	before, after int64 // lamports
	token         int   // native for one that is no token account
	opened        bool
	change        int64 // in its token
}

// accounts lists the fee payer first. A purchase opens its token account, and
// a stranger's token transfer does not name the wallet.
func (w *World) accounts(t *tx) []account {
	net := t.net(false)
	me, other := account{key: t.owner.address, before: plenty, after: plenty + net[native].Int64()}, account{key: t.other, before: plenty, after: plenty}
	var held []account
	for token := range net {
		if token == native || net[token].Sign() == 0 {
			continue
		}
		a := account{key: w.tokenAccount(t.owner, token), before: rent, after: rent, token: token, change: net[token].Int64()}
		if token == wrapped {
			a.before, a.after = rent+plenty, rent+plenty+a.change
		}
		if t.step == buy {
			a.before, a.opened, me.after = 0, true, me.after-rent
		}
		held = append(held, a)
	}
	all := []account{other, me}
	switch {
	case t.sent:
		all = []account{me, other}
	case t.step == deposit:
		all = all[:1]
	}
	all[0].after -= t.fee().Int64()
	return append(all, held...)
}

func (w *World) getSignatures(c *call) {
	address := param[string](c, 0)
	options := param[struct {
		Limit, MinContextSlot int64
		Before                string
	}](c, 1)
	if options.MinContextSlot > w.Head() {
		c.fail(-32016, "Minimum context slot has not been reached")
		return
	}
	c.WriteByte('[')
	if o, token, ok := w.owner(address); ok {
		end := w.firstAt(o, w.Head()+1)
		if before := w.byHash(options.Before); before != nil {
			end = before.n
		}
		named := only(w.numbered(o, end-1, w.firstAt(o, w.cfg.FirstSlot)-1, -1), func(t *tx) bool {
			if token == native {
				return t.step != deposit
			}
			return t.net(false)[token].Sign() != 0
		})
		for t := range window(named, 0, min(max(options.Limit, 1), signaturePage)) {
			c.item(`{"signature":%q,"slot":%d,"blockTime":%d,"err":%s,"confirmationStatus":"finalized"}`, t.hash, t.block, t.time.Unix(), t.errorText())
		}
	}
	c.WriteByte(']')
}

func (t *tx) errorText() string {
	if t.failed() {
		return `{"InstructionError":[0,{"Custom":6001}]}`
	}
	return "null"
}

// getTransaction alternates version 0, which loads the token accounts from a lookup table, and
// version 1, which has no tables.
func (w *World) getTransaction(c *call) {
	t := w.byHash(param[string](c, 0))
	if t == nil {
		c.WriteString("null")
		return
	}
	version := t.n % 2
	if known := param[struct{ MaxSupportedTransactionVersion *int }](c, 1).MaxSupportedTransactionVersion; known == nil || *known < version {
		c.fail(-32015, fmt.Sprintf("Transaction version (%d) is not supported by the requesting client", version))
		return
	}
	accounts := w.accounts(t)
	list := func(name string, write func(i int, a account)) {
		c.item(`%q:[`, name)
		for i, a := range accounts {
			write(i, a)
		}
		c.WriteByte(']')
	}
	keys := func(loaded bool) func(int, account) {
		return func(_ int, a account) {
			if loaded == (a.token != native && version == 0) {
				c.item("%q", a.key)
			}
		}
	}
	tokens := func(after bool) func(int, account) {
		return func(i int, a account) {
			amount := int64(plenty)
			if a.opened {
				amount = 0
			}
			if after {
				amount += a.change
			}
			if token := &w.tokens[a.token]; a.token != native && (after || !a.opened) {
				c.item(`{"accountIndex":%d,"mint":%q,"owner":%q,"uiTokenAmount":{"amount":"%d","decimals":%d}}`, i, token.address, t.owner.address, amount, token.decimals)
			}
		}
	}
	c.printf(`{"slot":%d,"blockTime":%d,"version":%d,"transaction":{"signatures":[%q],"message":{`, t.block, t.time.Unix(), version, t.hash)
	list("accountKeys", keys(false))
	c.printf(`}},"meta":{"err":%s,"fee":%d,"loadedAddresses":{"readonly":[]`, t.errorText(), t.fee())
	list("writable", keys(true))
	c.WriteByte('}')
	list("preBalances", func(_ int, a account) { c.item("%d", a.before) })
	list("postBalances", func(_ int, a account) { c.item("%d", a.after) })
	list("preTokenBalances", tokens(false))
	list("postTokenBalances", tokens(true))
	c.WriteString("}}")
}

// openAccounts returns the tokens that the wallet has an account for.
func (w *World) openAccounts(o owner) (tokens []int, amounts []int64) {
	held := w.holdings(o)
	for token := wrapped; token < len(held); token++ {
		if held[token].Sign() != 0 && (token != stable || !w.cfg.ClosedAccount) {
			tokens, amounts = append(tokens, token), append(amounts, held[token].Int64())
		}
	}
	return tokens, amounts
}

func (w *World) getTokenAccounts(c *call) {
	c.printf(`{"context":{"slot":%d},"value":[`, w.Head())
	if o, _, ok := w.owner(param[string](c, 0)); ok {
		classic := param[struct{ ProgramID string }](c, 1).ProgramID == tokenProgram
		tokens, amounts := w.openAccounts(o)
		for i, token := range tokens {
			if classic == (token == spam) { // the spam is of Token-2022
				continue
			}
			lamports := int64(rent)
			if token == wrapped {
				lamports += amounts[i]
			}
			data := binary.LittleEndian.AppendUint64(slices.Concat(w.decode(w.tokens[token].address), o.raw), uint64(amounts[i]))
			c.item(`{"pubkey":%q,"account":{"lamports":%d,"data":[%q,"base64"]}}`,
				w.tokenAccount(o, token), lamports, base64.StdEncoding.EncodeToString(append(data, make([]byte, 93)...)))
		}
	}
	c.WriteString("]}")
}

func (w *World) getLamports(c *call) {
	var lamports int64
	if o, _, ok := w.owner(param[string](c, 0)); ok {
		tokens, _ := w.openAccounts(o)
		lamports = max(0, w.holdings(o)[native].Int64()-rent*int64(len(tokens)))
	}
	c.printf(`{"context":{"slot":%d},"value":%d}`, w.Head(), lamports)
}

// getMints serves a slice of each mint's data.
func (w *World) getMints(c *call) {
	slice := param[struct {
		DataSlice struct{ Offset, Length uint8 }
	}](c, 1).DataSlice
	c.printf(`{"context":{"slot":%d},"value":[`, w.Head())
	for _, mint := range param[[]string](c, 0) {
		i := slices.IndexFunc(w.tokens, func(t token) bool { return t.address == mint })
		if i < 0 {
			c.item("null")
			continue
		}
		data := make([]byte, 512)
		data[44] = byte(w.tokens[i].decimals)
		c.item(`{"lamports":1461600,"data":[%q,"base64"]}`, base64.StdEncoding.EncodeToString(data[slice.Offset:][:slice.Length]))
	}
	c.WriteString("]}")
}
