// Package wallet is the vocabulary of the wallet pipeline: chains, addresses,
// actions and their ids. It does no I/O.
package wallet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Chain names a chain in canonical form: "evm:<decimal chain id>" or "solana".
type Chain string

// The chains that code refers to by name. Any other EVM chain is [EVM] of its id.
const (
	Ethereum Chain = "evm:1"
	Solana   Chain = "solana"
)

// EVM returns the chain with the given EIP-155 id.
func EVM(id uint64) Chain { return Chain("evm:" + strconv.FormatUint(id, 10)) }

// nameSuffix matches what people and exchanges put after a chain's name, as in "Base Mainnet" and "BNB Smart Chain (BEP20)".
var nameSuffix = regexp.MustCompile(`^(.+?)(-(mainnet|mainnet-beta|network|chain)|-?\((mainnet|erc-?20|bep-?20|spl)\))$`)

func (n *Network) isCalled(name string) bool {
	return name == n.Name || slices.Contains(n.otherNames, name)
}

// ParseChain reads a chain as people and providers write it, in any letter
// case: "ethereum", "eth", "1", "0x1", "evm:1", "eip155:1" or "solana".
func ParseChain(s string) (Chain, error) {
	name := strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(s, "_", " ")), "-"))
	bare := nameSuffix.ReplaceAllString(name, "$1")
	for _, n := range builtIn {
		if n.isCalled(name) || n.isCalled(bare) {
			return n.Chain, nil
		}
	}
	digits, base := strings.TrimPrefix(strings.TrimPrefix(name, "evm:"), "eip155:"), 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	if id, err := strconv.ParseUint(digits, base, 63); err == nil && id > 0 {
		return EVM(id), nil
	}
	names := make([]string, len(builtIn))
	for i, n := range builtIn {
		names[i] = n.Name
	}
	return "", fmt.Errorf("unknown chain %.40q: use an EVM chain id such as 1 or evm:1, or one of %s", s, strings.Join(names, ", "))
}

// BuiltIn lists the chains that are known without configuration.
func BuiltIn() []Network { return slices.Clone(builtIn) }

// IsEVM reports whether c is an EVM chain.
func (c Chain) IsEVM() bool { return strings.HasPrefix(string(c), "evm:") }

// ID returns the EIP-155 id of an EVM chain, and 0 for any other.
func (c Chain) ID() uint64 {
	id, _ := strconv.ParseUint(strings.TrimPrefix(string(c), "evm:"), 10, 64)
	return id
}

// Network returns the built-in facts about c; [Networks.Of] adds the configured ones. Any other EVM chain is
// named by its id, has an 18-decimal coin and no wrapped one.
func (c Chain) Network() Network {
	for _, n := range builtIn {
		if n.Chain == c {
			return n
		}
	}
	return Network{Chain: c, Name: string(c), Symbol: "COIN", Decimals: 18}
}
