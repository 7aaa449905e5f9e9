package evmrpc

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// maxBloomSamples bounds the headers read to learn whether blocks without logs truly have none.
const maxBloomSamples = 512

type logFilter struct {
	From   string     `json:"fromBlock"`
	To     string     `json:"toBlock"`
	Topics [][]string `json:"topics,omitempty"`
}

// searchLogs finds the wallet's token events in the next window.
func (w *walk) searchLogs(ctx context.Context) error {
	left := span.Range{From: w.done + 1, To: w.batch.Range.To}
	found, searched, err := w.logWindow.search(left, func(blocks span.Range) ([]sighting, error) { return w.logsIn(ctx, blocks) })
	if err != nil {
		return err
	}
	w.sight(found)
	w.logged = searched.To
	return w.checkLogsAreKept(ctx, searched)
}

func (w *walk) logsIn(ctx context.Context, blocks span.Range) ([]sighting, error) {
	b := w.batch
	me := []string{"0x" + evm.Word(b.Wallet)}
	var found []sighting
	for _, topics := range [][][]string{
		{{evm.TransferTopic, evm.DepositTopic, evm.WithdrawalTopic}, me},
		{{evm.TransferTopic}, nil, me},
	} {
		logs, err := call[[]evm.Log](ctx, w.api, "eth_getLogs", logFilter{evm.Hex(blocks.From), evm.Hex(blocks.To), topics})
		if err != nil {
			return nil, err
		}
		for _, log := range logs {
			if log.Event(b.Network) == "" {
				continue
			}
			s := sighting{block: b.Int("the block number", log.Block), blockHash: strings.ToLower(log.BlockHash), hash: b.Hash(log.Hash)}
			if !blocks.Contains(s.block) {
				b.Failf("asked for logs of blocks %s and got one of block %d", blocks, s.block)
			}
			w.inLogs[s.hash] = true
			found = append(found, s)
		}
	}
	return found, b.Err()
}

// keptLogs is the blocks whose logs a node has lately shown that it has.
type keptLogs struct {
	mu     sync.Mutex
	blocks span.Range
	until  time.Time
}

// unproven returns the blocks from the first one that is not known to be kept.
func (k *keptLogs) unproven(blocks span.Range) span.Range {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Now().Before(k.until) && k.blocks.Contains(blocks.From) {
		blocks.From = k.blocks.To + 1
	}
	return blocks
}

func (k *keptLogs) prove(blocks span.Range) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Now().Before(k.until) && k.blocks.Contains(blocks.From) {
		k.blocks.To = max(k.blocks.To, blocks.To)
		return
	}
	k.blocks = blocks
	k.until = time.Now().Add(prunedFor)
}

// checkLogsAreKept guards against a node that answers [] for logs that it has dropped.
// Nodes drop the oldest first, so it is enough that the first block with logs shows them.
func (w *walk) checkLogsAreKept(ctx context.Context, searched span.Range) error {
	doubted := w.keptLogs.unproven(searched)
	proven := searched
	if i := slices.IndexFunc(w.found, func(s sighting) bool { return s.block >= doubted.From }); i >= 0 {
		doubted.To = w.found[i].block - 1
		proven.To = w.api.head.Load()
	}
	if !doubted.Empty() {
		shown, err := w.showsFirstLogs(ctx, doubted)
		if err != nil {
			return err
		}
		if shown {
			proven.To = w.api.head.Load()
		}
	}
	w.keptLogs.prove(proven)
	return nil
}

// showsFirstLogs reports whether the node lists the logs of the first of some blocks
// that has any. It is false if none is known to, and an error if the node hides them.
func (w *walk) showsFirstLogs(ctx context.Context, blocks span.Range) (bool, error) {
	shown, err := w.listsLogs(ctx, blocks.From)
	if shown || err != nil {
		return shown, err
	}
	block, found, err := w.firstWithLogs(ctx, blocks)
	if !found || err != nil {
		return false, err
	}
	shown, err = w.listsLogs(ctx, block)
	if shown || err != nil {
		return shown, err
	}
	return false, w.hiddenLogs(block)
}

// listsLogs reports whether the node has any log of a block. One that refuses so wide a question passes.
func (w *walk) listsLogs(ctx context.Context, block int64) (bool, error) {
	logs, err := call[[]struct{}](ctx, w.api, "eth_getLogs", logFilter{From: evm.Hex(block), To: evm.Hex(block)})
	if isRefusal(err) && fleet.ClassOf(err) != fleet.Pruned {
		return true, nil
	}
	return len(logs) > 0, err
}

// firstWithLogs samples the blocks' headers, whose bloom filter is empty unless the block has logs.
func (w *walk) firstWithLogs(ctx context.Context, blocks span.Range) (block int64, found bool, err error) {
	var samples []int64
	for n := blocks.From; n <= blocks.To; n += (blocks.Len()-1)/maxBloomSamples + 1 {
		samples = append(samples, n)
	}
	for group := range slices.Chunk(samples, wire.Width) {
		headers, err := wire.Map(ctx, group, w.api.Header)
		if fleet.ClassOf(err) == fleet.NoResults {
			return 0, false, w.hiddenLogs(group[0])
		}
		if err != nil {
			return 0, false, err
		}
		for i, header := range headers {
			if header.Bloom == "" {
				return 0, false, nil
			}
			if strings.Trim(header.Bloom, "0x") != "" {
				return group[i], true, nil
			}
		}
	}
	return 0, false, nil
}

// hiddenLogs is the fault of a node that left out a block's logs. Near the head, that may pass.
func (w *walk) hiddenLogs(block int64) error {
	if block >= w.scanFrom {
		return fleet.Faultf(fleet.BadReply, "the node leaves out logs of block %d: if that lasts, add one that keeps them", block)
	}
	return fleet.Faultf(fleet.Pruned, "the node has dropped the logs of block %d: add one that keeps older blocks, or ask for less history", block)
}
