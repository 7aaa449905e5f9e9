package evmrpc

import (
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	firstWindow = 10_000 // blocks in a first search, doubled while that works
	// maxTimeouts is how often a window is narrowed for silence before the node is blamed.
	maxTimeouts = 3
)

// window is how many blocks one search covers.
type window struct {
	width int64
	limit *atomic.Int64 // the most that the node has said it accepts; 0 if unknown
}

// accepted returns the most blocks that the next search will cover.
func (w *window) accepted() int64 {
	if limit := w.limit.Load(); limit > 0 {
		return min(w.width, limit)
	}
	return w.width
}

// search runs find on the first blocks of left, which it narrows until the node accepts them.
func (w *window) search(left span.Range, find func(span.Range) ([]sighting, error)) ([]sighting, span.Range, error) {
	for timeouts, narrowed := 0, false; ; narrowed = true {
		blocks := left.Head(w.accepted())
		found, err := find(blocks)
		if err == nil && !narrowed {
			w.width = min(2*w.accepted(), span.MaxHeight)
		}
		if err == nil || blocks.Len() == 1 {
			return found, blocks, err
		}
		class, refusal := fleet.ClassOf(err), wire.Refusal(err)
		switch {
		case refusal != nil && class == fleet.ServerError:
			if !w.takeAdvice(refusal.Message, blocks.Len()) && isUnsupported(err) {
				return nil, blocks, err
			}
		case class == fleet.TooLarge:
			w.width = blocks.Len() / 2
		case (class == fleet.Timeout || class == fleet.Overtaken) && timeouts < maxTimeouts && blocks.Len() > scanWindow:
			w.width = blocks.Len() / 8
			timeouts++
		default:
			return nil, blocks, err
		}
	}
}

// takeAdvice narrows the window to what a refusal asks for, or else by half. It reports whether the refusal asked.
func (w *window) takeAdvice(message string, refused int64) bool {
	width, lasting := advice(message)
	if width == 0 || width >= refused {
		w.width = refused / 2
		return false
	}
	w.width = width
	if lasting {
		w.limit.Store(width)
	}
	return true
}

var (
	suggestedRange = regexp.MustCompile(`\[0x([0-9a-f]{1,12}), ?0x([0-9a-f]{1,12})\]`)
	statedLimit    = regexp.MustCompile(`(?:limited to a|limited to|up to a|max range:|maximum block range:|at most|maximum is set to|max is|ranges over) (\d[\d,.]*)(k?)`)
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
