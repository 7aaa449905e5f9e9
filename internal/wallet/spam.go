package wallet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

// maxPlainSymbol is how much of a symbol is searched. A longer one is an advertisement anyway.
const maxPlainSymbol = 200

var advertisement = regexp.MustCompile(`(?i)https?:|www\.|t\.(me|ly)/|\w\.(com|org|net|xyz|site|app|top|cc|pro|gift|club)\b|\b(claim|visit|airdrop|voucher)\s`)

// oftenForged are symbols that no honest token spells with accents.
var oftenForged = []string{"USDC", "USDT", "DAI", "USDS", "BUSD", "ETH", "WETH", "BTC", "WBTC", "BNB", "SOL"}

// LooksLikeSpam reports whether a token's symbol is a link or a call to claim
// something, or imitates another with invisible or look-alike letters. Most
// providers have no opinion of their own, and this one is the same for all.
func LooksLikeSpam(symbol string) bool {
	switch {
	case len(symbol) > maxPlainSymbol:
		return true
	case !strings.ContainsFunc(symbol, func(r rune) bool { return r < '0' || r > 'z' }):
		return false
	}
	return advertisement.MatchString(norm.NFKC.String(symbol)) || imitatesLatin(symbol)
}

// imitatesLatin reports whether a symbol reads as plain Latin letters although it is not made of them.
func imitatesLatin(symbol string) bool {
	if isASCII(symbol) {
		return false
	}
	has := func(tables ...*unicode.RangeTable) bool {
		return strings.ContainsFunc(symbol, func(r rune) bool { return unicode.In(r, tables...) })
	}
	if has(unicode.Latin) && has(unicode.Cyrillic, unicode.Cherokee, unicode.Lisu, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) {
		return true
	}
	bare := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return r
	}, norm.NFD.String(symbol))
	if slices.Contains(oftenForged, strings.ToUpper(norm.NFKC.String(bare))) {
		return true
	}
	// A skeleton spells each character as the one that Unicode says it is mistaken for.
	foreignLetter := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }
	return strings.ContainsFunc(bare, foreignLetter) && isASCII(confusables.Skeleton(bare))
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}
