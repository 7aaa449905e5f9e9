package evmrpc

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// move is coin that a contract sent. A transaction's own value is none.
type move struct {
	from, to string
	amount   *big.Int
}

// traces are the moves of each transaction that was traced, by its hash.
type traces map[string][]move

func appendMove(c *wire.Check, moves []move, from, to string, value wire.Scalar) []move {
	amount := c.Amount("a call's value", cmp.Or(value, "0"))
	if amount.Sign() == 0 {
		return moves
	}
	return append(moves, move{c.Address(from), c.Address(to), amount})
}

// flatFrame is a call as the trace_ methods list it.
type flatFrame struct {
	Type   string `json:"type"`
	Action struct {
		CallType string      `json:"callType"`
		From     string      `json:"from"`
		To       string      `json:"to"`
		Value    wire.Scalar `json:"value"`
		// A contract that destroys itself leaves its balance to an heir.
		Destroyed string      `json:"address"`
		Heir      string      `json:"refundAddress"`
		Balance   wire.Scalar `json:"balance"`
	} `json:"action"`
	Result struct {
		Created string `json:"address"`
	} `json:"result"`
	Error     string      `json:"error"`
	Path      []int       `json:"traceAddress"` // empty for the transaction itself
	Hash      string      `json:"transactionHash"`
	Block     wire.Scalar `json:"blockNumber"`
	BlockHash string      `json:"blockHash"`
}

// flatTraces reads whole transactions. A frame that failed undoes those below it, which do not say so.
func flatTraces(c *wire.Check, frames []flatFrame) traces {
	failed := map[string][][]int{}
	for _, f := range frames {
		if f.Error != "" {
			failed[f.Hash] = append(failed[f.Hash], f.Path)
		}
	}
	all := traces{}
	for _, f := range frames {
		if f.Type == "reward" {
			continue
		}
		hash := c.Hash(f.Hash)
		moves := all[hash]
		undone := slices.ContainsFunc(failed[f.Hash], func(path []int) bool {
			return len(path) <= len(f.Path) && slices.Equal(path, f.Path[:len(path)])
		})
		switch action := f.Action; {
		case undone || len(f.Path) == 0:
		case f.Type == "call" && !evm.BorrowsCode(action.CallType):
			moves = appendMove(c, moves, action.From, action.To, action.Value)
		case f.Type == "create":
			moves = appendMove(c, moves, action.From, f.Result.Created, action.Value)
		case f.Type == "suicide" || f.Type == "selfdestruct":
			moves = appendMove(c, moves, action.Destroyed, action.Heir, action.Balance)
		}
		all[hash] = moves
	}
	return all
}

// callFrame is a call and those that it made, as the debug_ methods' callTracer gives them.
type callFrame struct {
	Type  string      `json:"type"`
	From  string      `json:"from"`
	To    string      `json:"to"`
	Value wire.Scalar `json:"value"`
	Error string      `json:"error"`
	Calls []callFrame `json:"calls"`
}

// movesBelow appends the moves of the frame's calls, at any depth.
func (f *callFrame) movesBelow(c *wire.Check, moves []move) []move {
	if f.Type == "" {
		c.Failf("a call in a trace has no type")
	}
	if f.Error != "" {
		return moves
	}
	for i := range f.Calls {
		call := &f.Calls[i]
		if call.Error == "" && !evm.BorrowsCode(call.Type) {
			moves = appendMove(c, moves, call.From, call.To, call.Value)
		}
		moves = call.movesBelow(c, moves)
	}
	return moves
}
