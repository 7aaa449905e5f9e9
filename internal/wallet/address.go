package wallet

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mr-tron/base58"
)

// ZeroAddress is the EVM address that tokens are minted from and burnt to.
const ZeroAddress = "0x0000000000000000000000000000000000000000"

// Address checks a wallet or token address on c and returns its canonical
// form: lower case on EVM chains, where any letter case is accepted, and
// unchanged on Solana, where case is part of the address.
func (c Chain) Address(s string) (string, error) {
	s = strings.TrimSpace(s)
	address, err := c.canonical("address", s, 20, 32)
	if err != nil {
		return "", cmp.Or(c.mistakenAddress(s), err)
	}
	return address, nil
}

// TxHash is [Chain.Address] for a transaction hash or Solana signature.
func (c Chain) TxHash(s string) (string, error) {
	return c.canonical("transaction hash", s, 32, 64)
}

// GuessChain returns the chain that an address is taken to be on when none is
// named: Ethereum for one that starts with 0x, Solana for any other.
func GuessChain(address string) Chain {
	if hasHexPrefix(strings.TrimSpace(address)) {
		return Ethereum
	}
	return Solana
}

func (c Chain) canonical(what, s string, evmBytes, solanaBytes int) (string, error) {
	if c.IsEVM() {
		if !hasHexPrefix(s) || len(s) != 2+2*evmBytes || !isHex(s[2:]) {
			return "", fmt.Errorf("%.100q is not an EVM %s: want 0x and %d hex digits", s, what, 2*evmBytes)
		}
		return strings.ToLower(s), nil
	}
	if isBase58(s, solanaBytes) {
		return s, nil
	}
	return "", fmt.Errorf("%.100q is not a Solana %s: want %d bytes in base58, in their original letter case", s, what, solanaBytes)
}

func isBase58(s string, length int) bool {
	if len(s) > 2*length { // decoding is quadratic
		return false
	}
	raw, err := base58.Decode(s)
	return err == nil && len(raw) == length
}

func hasHexPrefix(s string) bool { return strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X") }

// hexDigits has 1 for each. A table spares the branches that random digits defeat.
var hexDigits = func() (table [256]byte) {
	for _, c := range "0123456789abcdefABCDEF" {
		table[c] = 1
	}
	return table
}()

func isHex(s string) bool {
	all := byte(1)
	for _, c := range []byte(s) {
		all &= hexDigits[c]
	}
	return all == 1
}
