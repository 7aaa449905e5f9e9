// Package walletsim simulates the wallets of one EVM chain or of Solana, and
// serves them in the dialect of each data provider and price service.
//
// A wallet's history is computed from the seed and its address whenever it is
// asked for, so any number of wallets takes no memory.
package walletsim

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mr-tron/base58"
)

// Solana is the Config.Chain of Solana.
const Solana = "solana"

// Config describes a world. A zero field takes the default that its comment gives.
type Config struct {
	Seed  uint64
	Chain string // "evm:1"; "evm:8453" has L1 fees; or Solana

	// TxPerWallet (24) is how many transactions each wallet has in the Span
	// blocks (20 days' worth) up to the first head. Later blocks go on at that
	// rate. Twelve transactions hold 22 actions or so.
	TxPerWallet int
	Span        int64
	HeadTime    time.Time // of the first head (now)

	// Wallets (16) is how many of the numbered addresses appear in whole blocks,
	// which only a plain EVM node serves.
	Wallets int

	Key           string // the API key that providers demand (none)
	LogRange      int64  // the most blocks in one eth_getLogs (any number)
	ExplorerPage  int64  // the most rows in a page of Etherscan's (1,000)
	Traces        bool   // an EVM node has trace_filter and trace_transaction
	StateBlocks   int64  // how many of the newest blocks an EVM node has the state of (all)
	FirstSlot     int64  // where the history of the Solana node, or of Bitquery's plan, starts (0)
	ClosedAccount bool   // the stablecoin's token account is no longer listed
	Lively        bool   // DefiLlama's price of the last few seconds moves from one second to the next
}

// World is a chain with its wallets. It is safe for concurrent use.
type World struct {
	cfg       Config
	solana    bool
	chainID   int64
	blockTime time.Duration
	firstHead int64
	tokens    []token
	strangers [16]string // the other parties

	head   atomic.Int64
	reorgs atomic.Pointer[[]reorg]

	mu       sync.Mutex
	faults   []*Fault
	requests map[string]int
	// sums keeps recent holdings, since a check asks for them a token at a time.
	sums map[moment]func() *[tokenCount]big.Int
}

// reorg replaced the blocks from to to.
type reorg struct{ from, to int64 }

// New returns a world.
func New(cfg Config) *World {
	w := &World{solana: cfg.Chain == Solana, blockTime: 12 * time.Second, firstHead: 20_000_000, requests: map[string]int{}}
	if w.solana {
		w.blockTime, w.firstHead = 400*time.Millisecond, 300_000_000
	}
	cfg.Chain, cfg.TxPerWallet, cfg.Wallets = cmp.Or(cfg.Chain, "evm:1"), cmp.Or(cfg.TxPerWallet, 24), cmp.Or(cfg.Wallets, 16)
	cfg.Span = cmp.Or(cfg.Span, int64(20*24*time.Hour/w.blockTime))
	cfg.HeadTime = cmp.Or(cfg.HeadTime, time.Now()).Truncate(time.Second)
	w.cfg = cfg
	w.chainID, _ = strconv.ParseInt(strings.TrimPrefix(cfg.Chain, "evm:"), 10, 64)
	w.tokens = tokensOf(w.solana, w.rollup())
	for i := range w.strangers {
		w.strangers[i] = w.encode(noise(len(w.decode(w.Address(0))), 0xbeef, uint64(i)))
	}
	w.head.Store(w.firstHead)
	w.reorgs.Store(new([]reorg))
	return w
}

func (w *World) rollup() bool { return w.chainID == 8453 || w.chainID == 10 }

// Head returns the newest block.
func (w *World) Head() int64 { return w.head.Load() }

// SetHead moves the head. Moving it back hides the blocks above.
func (w *World) SetHead(block int64) { w.head.Store(block) }

// FirstBlock returns the block where every history starts.
func (w *World) FirstBlock() int64 { return w.firstHead - w.cfg.Span + 1 }

// Reorg replaces the newest depth blocks. Half of their transactions vanish and
// the others come back under new hashes.
func (w *World) Reorg(depth int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reorgs.Store(new(append(slices.Clone(*w.reorgs.Load()), reorg{w.Head() - depth + 1, w.Head()})))
}

// fork numbers the branch that a block is on, and says whether the block itself was replaced.
func (w *World) fork(block int64) (number uint32, replaced bool) {
	for i, r := range *w.reorgs.Load() {
		if block >= r.from {
			number, replaced = uint32(i+1), block <= r.to
		}
	}
	return number, replaced
}

// Time returns when a block was made.
func (w *World) Time(block int64) time.Time {
	return w.cfg.HeadTime.Add(time.Duration(block-w.firstHead) * w.blockTime).Truncate(time.Second).UTC()
}

// blockAt returns the first block at or after t, or one above the head.
func (w *World) blockAt(t time.Time) int64 {
	return int64(sort.Search(int(w.Head()+1), func(block int) bool { return !w.Time(int64(block)).Before(t) }))
}

// Address returns the i-th wallet. On an EVM chain every other address has a
// history too; on Solana no other has.
func (w *World) Address(i int) string {
	raw := noise(32, w.cfg.Seed, uint64(i))
	if !w.solana {
		return w.encode(raw[:20])
	}
	copy(raw[28:], walletMark)
	return w.encode(raw)
}

// walletMark ends a Solana wallet's key. In a token account's, the last byte is the token.
const walletMark = "sim\x00"

// owner is a wallet.
type owner struct {
	address string
	raw     []byte
	seed    uint64
}

func (w *World) ownerOf(raw []byte) owner {
	seed := w.cfg.Seed
	for chunk := range slices.Chunk(raw, 4) {
		seed = mix(seed, uint64(binary.BigEndian.Uint32(chunk)))
	}
	return owner{w.encode(raw), raw, seed}
}

// owner returns the wallet at an address. For a Solana token account it also returns the token.
func (w *World) owner(address string) (o owner, token int, ok bool) {
	raw := w.decode(address)
	switch {
	case !w.solana && len(raw) == 20:
	case w.solana && len(raw) == 32 && string(raw[28:31]) == walletMark[:3] && int(raw[31]) < len(w.tokens):
		token, raw[31] = int(raw[31]), 0
	default:
		return owner{}, 0, false
	}
	return w.ownerOf(raw), token, true
}

func (w *World) tokenAccount(o owner, token int) string {
	return w.encode(append(slices.Clone(o.raw[:31]), byte(token)))
}

func (w *World) encode(raw []byte) string { return encode(w.solana, raw) }

func encode(solana bool, raw []byte) string {
	if solana {
		return base58.Encode(raw)
	}
	return string(hex.AppendEncode(append(make([]byte, 0, 66), "0x"...), raw))
}

// decode returns nothing for text that is no address or hash.
func (w *World) decode(s string) []byte {
	if w.solana {
		raw, _ := base58.Decode(s)
		return raw
	}
	raw, _ := hex.DecodeString(strings.TrimPrefix(s, "0x"))
	return raw
}

// mix is SplitMix64 over two words.
func mix(a, b uint64) uint64 {
	z := a*0x2545f4914f6cdd1d + (b+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// noise returns n bytes that depend only on a and b.
func noise(n int, a, b uint64) []byte {
	raw := make([]byte, 0, n+8)
	for state := mix(a, b); len(raw) < n; state = mix(state, b) {
		raw = binary.BigEndian.AppendUint64(raw, state)
	}
	return raw[:n]
}
