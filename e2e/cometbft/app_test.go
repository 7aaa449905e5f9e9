package cometbft_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"sync"

	abci "github.com/cometbft/cometbft/abci/types"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// paymentApp pays the relays that a transaction names, and writes down the rows that should follow.
type paymentApp struct {
	abci.BaseApplication

	mu       sync.Mutex
	payments map[int64][]sim.Payment
	executed int
	height   int64
}

// paymentTx is a transaction of the app. One with no relays fails.
func paymentTx(serial, relays int) []byte { return fmt.Appendf(nil, "%d %d", serial, relays) }

func event(kind string, pairs ...string) abci.Event {
	e := abci.Event{Type: kind}
	for i := 0; i < len(pairs); i += 2 {
		e.Attributes = append(e.Attributes, abci.EventAttribute{Key: pairs[i], Value: pairs[i+1]})
	}
	return e
}

// Info tells a node that restarts how far the app has come, so that it replays nothing.
func (a *paymentApp) Info(context.Context, *abci.RequestInfo) (*abci.ResponseInfo, error) {
	_, height := a.progress()
	if height == 0 {
		return &abci.ResponseInfo{}, nil
	}
	return &abci.ResponseInfo{LastBlockHeight: height, LastBlockAppHash: appHash}, nil
}

// Without an app hash CometBFT takes the stored results for an older format, and cannot read them.
var appHash = []byte("unchanging")

func (a *paymentApp) FinalizeBlock(_ context.Context, block *abci.RequestFinalizeBlock) (*abci.ResponseFinalizeBlock, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	response := &abci.ResponseFinalizeBlock{AppHash: appHash, Events: []abci.Event{
		event("mint", "amount", "5", "mode", "BeginBlock"),
		event("payout", "amount", "3", "mode", "EndBlock"),
	}}
	before := 1 // events that come before this transaction's
	for _, tx := range block.Txs {
		var serial, relays int
		if _, err := fmt.Sscan(string(tx), &serial, &relays); err != nil {
			return nil, err
		}
		result := &abci.ExecTxResult{Events: []abci.Event{event("tx", "memo", "a \"quoted\" <note>\x00 \\ é \xff")}}
		if relays == 0 {
			result.Code, result.Log = 1, "no relays"
		}
		for i := range relays {
			p := sim.Payment{
				Height: block.Height, TxHash: sha256.Sum256(tx), EventIdx: int32(before + len(result.Events)), RecordIdx: int16(i),
				UnixMicro: block.Time.UnixMicro(), Provider: fmt.Sprint("lava@provider", serial%7), Spec: fmt.Sprint("SPEC", i%3),
				CU: int64(10 * serial), RelayNumber: int32(i + 1),
				QoS: [3]sim.Score{{Value: 1, Valid: true}, {Value: 0.5, Valid: true}, {Value: 0.25, Valid: true}},
			}
			n := "." + strconv.Itoa(i)
			result.Events = append(result.Events, event("lava_relay_payment",
				"CU"+n, fmt.Sprint(p.CU), "QoSAvailability"+n, "1.000000000000000000", "QoSLatency"+n, "0.500000000000000000",
				"QoSSync"+n, "0.250000000000000000", "chainID"+n, p.Spec, "provider"+n, p.Provider, "relayNumber"+n, fmt.Sprint(p.RelayNumber)))
			a.payments[block.Height] = append(a.payments[block.Height], p)
		}
		before += len(result.Events)
		response.TxResults = append(response.TxResults, result)
	}
	a.executed, a.height = a.executed+len(block.Txs), block.Height
	return response, nil
}

func (a *paymentApp) Payments(height int64) []sim.Payment {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.payments[height]
}

func (a *paymentApp) progress() (executed int, height int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.executed, a.height
}
