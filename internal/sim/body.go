package sim

import (
	"crypto/sha256"
	"strings"
	"sync"
)

// Event is an ABCI event.
type Event struct {
	Type       string
	Attributes []Attribute
}

// Attribute is one key and value of an event.
type Attribute struct{ Key, Value string }

func event(kind string, pairs ...string) Event {
	e := Event{Type: kind}
	for i := 0; i < len(pairs); i += 2 {
		e.Attributes = append(e.Attributes, Attribute{pairs[i], pairs[i+1]})
	}
	return e
}

// body is the content of a block, less its height and time. Many heights share
// one, and its JSON is rendered once for each dialect that is asked for.
type body struct {
	begin, end []Event
	txs        []*transaction
	// resultsHash is the last_results_hash of the block that follows.
	resultsHash [sha256.Size]byte

	results    [dialects]func() renderedResults
	responses  [dialects]func() []renderedResponse
	signatures [spellings]func() []byte
}

func newBody(d dice, cast *cast, opts ChainOptions, withTxs bool) *body {
	b := &body{}
	b.addBlockEvents(d, cast, opts.Shape.BlockEvents)
	if withTxs {
		b.addTxs(d, cast, opts)
	}
	b.resultsHash = merkleRoot(0, len(b.txs), func(i int) []byte { return b.txs[i].hashedResult() })
	for dialect := range dialects {
		b.results[dialect] = sync.OnceValue(func() renderedResults { return renderResults(b, dialect) })
		b.responses[dialect] = sync.OnceValue(func() []renderedResponse { return renderResponses(b, dialect) })
	}
	signed := d.Uint64()
	for s := range spellings {
		b.signatures[s] = sync.OnceValue(func() []byte { return renderSignatures(newDice(signed, 0), opts.Shape.Signatures, s) })
	}
	return b
}

// addBlockEvents pays the validators at the block's start and a subscription at its end.
func (b *body) addBlockEvents(d dice, cast *cast, count int) {
	if count == 0 {
		return
	}
	paid := pick(d, cast.providers)
	b.end = []Event{event("lava_subscription_payout",
		paid.address+" "+paid.specs[0], "cu: 1200 reward: "+d.coins(1e6),
		"subscription", pick(d, cast.clients), "total_cu", "1200", "total_rewards", d.coins(1e6))}

	b.begin = transfer(cast.pool, cast.collector, d.coins(1e8))
	if d.IntN(8) == 0 {
		jailed := pick(d, cast.providers)
		b.begin = append(b.begin, event("lava_provider_jailed",
			"chain_id", jailed.specs[0], "complaint_cu", "4100", "provider_address", jailed.address, "serviced_cu", "300"))
	}
	for len(b.begin) < count {
		validator := pick(d, cast.validators)
		b.begin = append(b.begin,
			event("commission", "amount", d.decimal(1e5)+"ulava", "validator", validator),
			event("rewards", "amount", d.decimal(1e6)+"ulava", "validator", validator))
	}
	b.begin = b.begin[:count-len(b.end)]
}

// addTxs spreads the block's payments over a few providers, among other business.
func (b *body) addTxs(d dice, cast *cast, opts ChainOptions) {
	mean := opts.Shape.Payments
	left := mean - mean/2 + d.IntN(mean/2*2+1)
	for left > 0 {
		relays := left
		if d.IntN(3) > 0 {
			relays = 1 + d.IntN(left)
		}
		left -= relays
		b.txs = append(b.txs, paymentTx(d, cast, opts, relays))
	}
	switch d.IntN(6) {
	case 0:
		b.txs = append(b.txs, failedTx(d, cast))
	case 1:
		b.txs = append(b.txs, sendTx(d, cast))
	case 2:
		b.txs = append(b.txs, delegateTx(d, cast))
	}
	d.Shuffle(len(b.txs), func(i, j int) { b.txs[i], b.txs[j] = b.txs[j], b.txs[i] })
}

// transfer gives the four events with which the bank moves coins.
func transfer(from, to, amount string) []Event {
	return []Event{
		event("coin_spent", "spender", from, "amount", amount),
		event("coin_received", "receiver", to, "amount", amount),
		event("transfer", "recipient", to, "sender", from, "amount", amount),
		event("message", "sender", from),
	}
}

// joinJSON renders each item and separates them with commas.
func joinJSON[T any](items []T, render func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = render(item)
	}
	return strings.Join(parts, ",")
}
