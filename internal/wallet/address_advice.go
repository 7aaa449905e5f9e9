package wallet

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/crypto/sha3"
)

var (
	domainName = regexp.MustCompile(`^[^\s.,;/:@]+(\.[^\s.,;/:@]+)*\.\pL{2,20}$`)
	bech32     = regexp.MustCompile(`^[a-z][a-z0-9@_-]{0,29}1[02-9ac-hj-np-z]{38,}$`)
	// wrappedAddress matches an EVM address in a link, or after a prefix such as Safe's "base:".
	wrappedAddress = regexp.MustCompile(`[:/=]0x[0-9a-f]{40}\b`)
)

// mistakenAddress says what a text is that people take for an address on c, or returns nil if it is none of those.
func (c Chain) mistakenAddress(s string) error {
	lower := strings.ToLower(s)
	digits := strings.TrimPrefix(lower, "0x")
	var what string
	switch {
	case len(digits) == 64 && isHex(digits):
		// It may be a secret, so it is not repeated.
		return errors.New("64 hex digits are a transaction hash, a key or another kind of chain's address: want 0x and 40 hex digits")
	case domainName.MatchString(s) && strings.HasSuffix(lower, ".eth"):
		what = "an ENS name, and names are not looked up: give the 0x address that it points to"
	case domainName.MatchString(s):
		what = "a name, such as those of ENS or SNS, and names are not looked up: give the address that it points to"
	case len(lower) == 40 && isHex(lower):
		what = "an EVM address without its 0x: put that before it"
	case bech32.MatchString(lower) && (s[1:] == lower[1:] || s == strings.ToUpper(s)): // Avalanche's start with "X-"
		what = "a bech32 address, as on Cosmos chains and Bitcoin: only EVM and Solana wallets can be tracked"
	case isBase58(s, 25):
		what = "an address as on Bitcoin and Tron: only EVM and Solana wallets can be tracked"
	case wrappedAddress.MatchString(lower):
		what = "an EVM address with other text around it: give the address alone, and the chain apart from it"
	case !c.IsEVM() && len(digits) == 40 && isHex(digits):
		what = "an EVM address, not a Solana one: name an EVM chain"
	case c.IsEVM() && isBase58(s, 32):
		what = "a Solana address, not an EVM one: name the chain solana"
	default:
		return nil
	}
	return fmt.Errorf("%.100q is %s", s, what)
}

// ChecksumWarning returns a sentence about an EVM address in mixed case that fails its
// EIP-55 checksum, and "" for any other text. An address in one case has no checksum.
func ChecksumWarning(address string) string {
	address = strings.TrimSpace(address)
	if len(address) != 42 || !hasHexPrefix(address) || !isHex(address[2:]) {
		return ""
	}
	digits := address[2:]
	lower := strings.ToLower(digits)
	if digits == lower || digits == strings.ToUpper(digits) {
		return ""
	}
	keccak := sha3.NewLegacyKeccak256()
	keccak.Write([]byte(lower))
	sum := hex.EncodeToString(keccak.Sum(nil))
	for i := range digits {
		isLetter, isUpper := lower[i] >= 'a', digits[i] != lower[i]
		if isLetter && isUpper != (sum[i] >= '8') {
			return address + " fails its EIP-55 checksum, so it may be mistyped: compare it with its source."
		}
	}
	return ""
}
