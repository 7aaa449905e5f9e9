package price

import (
	"math/big"
	"sync"

	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	// memoryLimit is the number of prices that are also kept in memory.
	memoryLimit = 100_000
	// tokenWeight is how many prices take the room of a token's own table.
	tokenWeight = 8
)

// memory holds prices without a pointer for each, so that they are small and cost the collector nothing.
type memory struct {
	mu sync.Mutex
	// byToken has each token's prices by Unix time.
	byToken map[store.Token]map[int64]packed
	size    int
}

// packed is a price whose coefficient fits 64 bits, as all of up to 19 digits do.
type packed struct {
	coefficient uint64
	exponent    int
}

// recall sets coefficient to that of a price, if it is kept.
func (m *memory) recall(key Key, coefficient *big.Int) (exponent int, kept bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	price, kept := m.byToken[store.Token{Chain: key.Chain, Token: key.Token}][key.Time.Unix()]
	coefficient.SetUint64(price.coefficient)
	return price.exponent, kept
}

// keep adds prices. It forgets all others first, if there would be too many.
func (m *memory) keep(prices store.Prices) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byToken == nil || m.size+len(prices) > memoryLimit {
		m.byToken = map[store.Token]map[int64]packed{}
		m.size = 0
	}
	for key, price := range prices {
		if price.Coefficient == nil || !price.Coefficient.IsUint64() {
			continue
		}
		token := store.Token{Chain: key.Chain, Token: key.Token}
		if m.byToken[token] == nil {
			m.byToken[token] = map[int64]packed{}
			m.size += tokenWeight
		}
		m.byToken[token][key.Time.Unix()] = packed{price.Coefficient.Uint64(), price.Exponent}
		m.size++
	}
}

func (m *memory) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.byToken = nil
}
