package sim

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

// specs are the ids of the chains that providers serve, busiest first.
var specs = strings.Fields(`ETH1 NEAR SOLANA ARBITRUM BASE AXELAR EVMOS STRK OPTM POLYGON COSMOSHUB LAVA FVM AVAX
	BSC CELO OSMOSIS APT1 SUI MOVEMENT HEDERA BERA SONIC BLAST CELESTIA STRGZ AGR FTM250 HYPERLIQUID TRX`)

// cast holds the accounts that appear on a chain.
type cast struct {
	providers  []provider
	clients    []string
	validators []string
	pool       string // pays the block rewards
	collector  string // receives the fees
	decodable  bool
	signers    []signer // none unless decodable
}

type provider struct {
	address string
	specs   []string
}

func newCast(seed uint64, shape Shape) *cast {
	d := newDice(seed, 0)
	address := d.address
	if shape.Decodable {
		address = func(prefix string) string { return spell(prefix, d.bytes(20)) }
	}
	c := &cast{pool: address("lava@"), collector: address("lava@"), decodable: shape.Decodable}
	if shape.Decodable {
		c.signers = newSigners(d, shape.Signatures)
	}
	for range shape.Providers {
		p := provider{address: address("lava@")}
		for range 2 + d.IntN(10) {
			p.specs = append(p.specs, favour(d, specs))
		}
		c.providers = append(c.providers, p)
		c.clients = append(c.clients, address("lava@"))
		c.validators = append(c.validators, address("lava@valoper"))
	}
	return c
}

// dice draws the made-up values of a chain.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

// favour picks early elements more often than late ones.
func favour[T any](d dice, from []T) T { return from[min(d.IntN(len(from)), d.IntN(len(from)))] }

// address has the alphabet and length of Bech32, but no checksum.
func (d dice) address(prefix string) string {
	address := []byte(prefix + "1")
	for range 38 {
		address = append(address, bech32Alphabet[d.IntN(len(bech32Alphabet))])
	}
	return string(address)
}

func (d dice) bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(d.Uint32())
	}
	return b
}

func (d dice) base64(n int) string { return base64.StdEncoding.EncodeToString(d.bytes(n)) }

// decimal is an SDK decimal, with 18 places, below limit.
func (d dice) decimal(limit int) string {
	return fmt.Sprintf("%d.%018d", d.IntN(limit), d.Int64N(1e18))
}

func (d dice) coins(limit int) string { return fmt.Sprintf("%dulava", 1+d.IntN(limit)) }
