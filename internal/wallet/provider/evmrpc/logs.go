package evmrpc

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// maxTimeouts is how often a window is halved for silence before the node is blamed.
const maxTimeouts = 3

type filter struct {
	From   string     `json:"fromBlock"`
	To     string     `json:"toBlock"`
	Topics [][]string `json:"topics"`
}

// logs finds the wallet's token events in the next window, which it narrows
// until the node accepts it.
func (w *walk) logs(ctx context.Context) ([]sighting, span.Range, error) {
	for timeouts, narrowed := 0, false; ; narrowed = true {
		if limit := w.logRange.Load(); limit > 0 {
			w.window = min(w.window, limit)
		}
		blocks := w.left.Head(w.window)
		found, err := w.logsIn(ctx, blocks)
		if err == nil {
			if !narrowed {
				w.window = min(2*w.window, span.MaxHeight)
			}
			return found, blocks, nil
		}
		class, refusal := fleet.ClassOf(err), wire.Refusal(err)
		w.window = blocks.Len() / 2
		switch {
		case w.window == 0:
			return nil, blocks, err
		case refusal != nil && class == fleet.ServerError:
			if width, lasting := advice(refusal.Message); 0 < width && width < blocks.Len() {
				if w.window = width; lasting {
					w.logRange.Store(width)
				}
			}
		case class == fleet.TooLarge:
		case (class == fleet.Timeout || class == fleet.Overtaken) && timeouts < maxTimeouts && blocks.Len() > scanWindow:
			w.window, timeouts = max(1, w.window/4), timeouts+1
		default:
			return nil, blocks, err
		}
	}
}

func (w *walk) logsIn(ctx context.Context, blocks span.Range) ([]sighting, error) {
	b, me := w.batch, []string{"0x" + evm.Word(w.batch.Wallet)}
	var found []sighting
	for _, topics := range [][][]string{
		{{evm.TransferTopic, evm.DepositTopic, evm.WithdrawalTopic}, me},
		{{evm.TransferTopic}, nil, me},
	} {
		logs, err := call[[]evm.Log](ctx, w.api, "eth_getLogs", filter{evm.Hex(blocks.From), evm.Hex(blocks.To), topics})
		if err != nil {
			return nil, err
		}
		for _, log := range logs {
			if log.Event(b.Network) == "" {
				continue
			}
			s := sighting{b.Int("the block number", log.Block), strings.ToLower(log.BlockHash), b.Hash(log.Hash)}
			if !blocks.Contains(s.block) {
				b.Failf("asked for logs of blocks %s and got one of block %d", blocks, s.block)
			}
			found = append(found, s)
		}
	}
	return found, b.Err()
}

var (
	suggestedRange = regexp.MustCompile(`\[0x([0-9a-f]{1,12}), ?0x([0-9a-f]{1,12})\]`)
	statedLimit    = regexp.MustCompile(`(?:limited to a|up to a|max range:|maximum block range:|at most|maximum is set to|max is|ranges over) (\d[\d,.]*)(k?)`)
)

// advice reads how many blocks a node's refusal says that it would accept, or 0
// if it does not say. A stated limit is lasting; a suggested range fits only the
// logs that happen to be there.
func advice(message string) (width int64, lasting bool) {
	message = strings.ToLower(message)
	if m := suggestedRange.FindStringSubmatch(message); m != nil {
		from, _ := strconv.ParseInt(m[1], 16, 64)
		to, _ := strconv.ParseInt(m[2], 16, 64)
		return max(0, to-from+1), false
	}
	m := statedLimit.FindStringSubmatch(message)
	if m == nil {
		return 0, false
	}
	width, err := strconv.ParseInt(strings.NewReplacer(",", "", ".", "").Replace(m[1]), 10, 32)
	if err != nil {
		return 0, false
	}
	if m[2] == "k" {
		width *= 1000
	}
	return width, true
}
