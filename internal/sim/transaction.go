package sim

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"
)

// anteEvents is how many fee and signature events open every transaction.
const anteEvents = 7

type transaction struct {
	action   string
	failure  string // the log of a failed transaction
	events   []Event
	payments []Payment // EventIdx counts from this transaction's first event
	decoded  string    // the members of its JSON object, as the LCD shows it
	encoded  []byte    // base64 of its bytes, less the trailer
	hashed   hash.Cloner
}

func (t *transaction) failed() bool { return t.failure != "" }

// newTx starts a transaction of about size bytes. message holds the JSON members of its one message.
func newTx(d dice, cast *cast, sender, action, message string, size int) *transaction {
	signature := d.base64(64)
	raw := d.bytes(size / 3 * 3)
	memo := ""
	if cast.decodable {
		if action == sendAction {
			memo = pick(d, memos)
		}
		raw = encodeTx(action, message, memo, d.bytes(33), d.bytes(64))
	}
	hashed := sha256.New()
	hashed.Write(raw)
	return &transaction{
		action: action,
		events: append(transfer(sender, cast.collector, "18ulava"),
			event("tx", "fee", "18ulava", "fee_payer", sender),
			event("tx", "acc_seq", fmt.Sprintf("%s/%d", sender, d.IntN(1e5))),
			event("tx", "signature", signature),
			event("message", "action", action, "sender", sender, "module", "lava")),
		decoded: fmt.Sprintf(`"body":{"messages":[{"@type":%q,%s}],"memo":%q,"timeout_height":"0","extension_options":[],`+
			`"non_critical_extension_options":[]},"auth_info":{"signer_infos":[{"public_key":{"@type":"/cosmos.crypto.secp256k1.PubKey",`+
			`"key":%q},"mode_info":{"single":{"mode":"SIGN_MODE_DIRECT"}},"sequence":"1"}],"fee":{"amount":[{"denom":"ulava",`+
			`"amount":"18"}],"gas_limit":"900000","payer":"","granter":""},"tip":null},"signatures":[%q]`,
			action, message, memo, d.base64(33), signature),
		encoded: base64.StdEncoding.AppendEncode(nil, raw),
		hashed:  hashed.(hash.Cloner),
	}
}

const payAction, sendAction = "/lavanet.lava.pairing.MsgRelayPayment", "/cosmos.bank.v1beta1.MsgSend"

var memos = []string{"", "", "invoice 42", "payroll", "subscription top-up", "104857311"}

// coinJSON is an amount of ulava as the LCD decodes it.
func coinJSON(amount string) string {
	return fmt.Sprintf(`{"denom":"ulava","amount":%q}`, strings.TrimSuffix(amount, "ulava"))
}

func paymentTx(d dice, cast *cast, opts ChainOptions, count int) *transaction {
	p := favour(d, cast.providers)
	relays := make([]relay, count)
	size := 280
	for i := range relays {
		relays[i] = newRelay(d, cast, p)
		if share := opts.Shape.Garbled; share > 0 && relays[i].qos != nil && d.Float64() < share {
			relays[i].qos[2] = "<nil>"
		}
		size += 190 + 21*(len(relays[i].qos)+len(relays[i].excellence))
	}
	description := strconv.FormatInt(d.Int64(), 10)
	message := fmt.Sprintf(`"creator":%q,"relays":[%s],"descriptionString":%q,"latest_block_reports":[]`,
		p.address, joinJSON(relays, func(r relay) string { return r.message(d, opts.ID) }), description)

	tx := newTx(d, cast, p.address, payAction, message, size)
	for i, r := range relays {
		if d.IntN(60) == 0 {
			tx.events = append(tx.events, event("lava_provider_reported",
				"chainID", r.spec, "cu", "100", "disconnections", "0", "epoch", "30", "errors", "3", "project", r.client+"-admin",
				"provider", pick(d, cast.providers).address, "timestamp", "2024-11-08T14:58:27Z", "total_complaint_this_epoch", "100"))
		}
		tx.payments = append(tx.payments, r.payment(len(tx.events), i))
		tx.events = append(tx.events, r.event(i, description))
	}
	tx.events = append(tx.events, event("lava_provider_latest_block_report", p.specs[0], "21000064", "provider", p.address))
	return tx
}

// failedTx keeps its fee events alone. Its log names the payment event, to catch a reader that searches for text.
func failedTx(d dice, cast *cast) *transaction {
	sender := pick(d, cast.providers).address
	tx := newTx(d, cast, sender, payAction, fmt.Sprintf(`"creator":%q,"relays":[],"descriptionString":"","latest_block_reports":[]`, sender), 470)
	tx.events = tx.events[:anteEvents]
	tx.failure = `failed to execute message; message index: 0: all relays rejected {"type":"lava_relay_payment",provider:` + sender + `}`
	return tx
}

func sendTx(d dice, cast *cast) *transaction {
	from, to, amount := pick(d, cast.clients), pick(d, cast.clients), d.coins(1e9)
	tx := newTx(d, cast, from, sendAction, fmt.Sprintf(`"from_address":%q,"to_address":%q,"amount":[%s]`, from, to, coinJSON(amount)), 320)
	tx.events = append(tx.events, transfer(from, to, amount)...)
	return tx
}

func delegateTx(d dice, cast *cast) *transaction {
	from, to := pick(d, cast.clients), pick(d, cast.providers).address
	tx := newTx(d, cast, from, "/lavanet.lava.dualstaking.MsgDelegate", fmt.Sprintf(`"creator":%q,"provider":%q`, from, to), 380)
	tx.events = append(tx.events, event("lava_delegate_to_provider", "amount", d.coins(1e10), "delegator", from, "provider", to))
	return tx
}

// relay is one paid session. Its reports are absent, or hold availability, latency and sync.
type relay struct {
	provider, client, spec string
	session, cu            int64
	number                 int32
	qos, excellence        []string
}

func newRelay(d dice, cast *cast, p provider) relay {
	r := relay{provider: p.address, client: pick(d, cast.clients), spec: favour(d, p.specs), session: d.Int64(), number: d.Int32N(500)}
	r.cu = int64(r.number) * int64(10+d.IntN(20))
	const one, zero = "1.000000000000000000", "0.000000000000000000"
	reports := d.IntN(10)
	if reports >= 1 {
		r.qos = []string{pick(d, []string{one, one, d.decimal(1)}), d.decimal(1), pick(d, []string{one, one, one, zero, d.decimal(1)})}
	}
	if reports >= 3 {
		r.excellence = []string{d.decimal(1), d.decimal(2), d.decimal(30)}
	}
	return r
}

func (r relay) payment(eventIdx, recordIdx int) Payment {
	return Payment{
		EventIdx: int32(eventIdx), RecordIdx: int16(recordIdx), Provider: r.provider, Spec: r.spec,
		CU: r.cu, RelayNumber: r.number, QoS: scores(r.qos), Excellence: scores(r.excellence),
	}
}

func scores(report []string) (scores [3]Score) {
	for i, text := range report {
		value, err := strconv.ParseFloat(text, 64)
		scores[i] = Score{Value: float32(value), Valid: err == nil}
	}
	return scores
}

func (r relay) event(index int, description string) Event {
	cu := strconv.FormatInt(r.cu, 10)
	pairs := []string{
		"CU", cu, "Mint", "0ulava", "badge", "[]", "chainID", r.spec, "client", r.client, "clientFee", "0",
		"descriptionString", description, "epoch", "30", "projectID", r.client + "-admin", "provider", r.provider,
		"relayNumber", strconv.Itoa(int(r.number)), "reliabilityPay", "false", "rewardedCU", strconv.FormatInt(r.cu*9/10, 10),
		"totalCUInEpoch", strconv.FormatInt(r.cu*3, 10), "uniqueIdentifier", strconv.FormatInt(r.session, 10),
	}
	if q := r.qos; q != nil {
		pairs = append(pairs, "QoSAvailability", q[0], "QoSLatency", q[1], "QoSSync", q[2], "QoSScore", q[1],
			"QoSReport", fmt.Sprintf("Latency: %s, Availability: %s, Sync: %s", q[1], q[0], q[2]))
	}
	if q := r.excellence; q != nil {
		pairs = append(pairs, "ExcellenceQoSAvailability", q[0], "ExcellenceQoSLatency", q[1], "ExcellenceQoSSync", q[2])
	}
	e := event("lava_relay_payment", pairs...)
	for i := range e.Attributes {
		e.Attributes[i].Key += "." + strconv.Itoa(index)
	}
	slices.SortFunc(e.Attributes, func(a, b Attribute) int { return strings.Compare(a.Key, b.Key) })
	return e
}

// message is the relay as the LCD decodes it.
func (r relay) message(d dice, chainID string) string {
	report := func(q []string) string {
		if q == nil {
			return "null"
		}
		return fmt.Sprintf(`{"latency":%q,"availability":%q,"sync":%q}`, q[1], q[0], strings.Replace(q[2], "<nil>", "0.000000000000000000", 1))
	}
	return fmt.Sprintf(`{"spec_id":%q,"content_hash":%q,"session_id":"%d","cu_sum":"%d","provider":%q,"relay_num":"%d","qos_report":%s,`+
		`"epoch":"30","unresponsive_providers":[],"lava_chain_id":%q,"sig":%q,"badge":null,"qos_excellence_report":%s}`,
		r.spec, d.base64(32), r.session, r.cu, r.provider, r.number, report(r.qos), chainID, d.base64(65), report(r.excellence))
}
