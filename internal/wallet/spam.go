package wallet

import (
	"regexp"
	"strings"
	"unicode"
)

// maxPlainSymbol is how much of a symbol is searched. A longer one is an advertisement anyway.
const maxPlainSymbol = 200

var advertisement = regexp.MustCompile(`(?i)https?:|www\.|t\.(me|ly)/|\w\.(com|org|net|xyz|site|app|top|cc|pro|gift|club)\b|\b(claim|visit|airdrop|voucher)\s`)

// LooksLikeSpam reports whether a token's symbol is a link or a call to claim
// something, or imitates another with invisible or look-alike letters. Most
// providers have no opinion of their own, and this one is the same for all.
func LooksLikeSpam(symbol string) bool {
	if !strings.ContainsFunc(symbol, func(r rune) bool { return r < '0' || r > 'z' }) && len(symbol) <= maxPlainSymbol {
		return false
	}
	has := func(tables ...*unicode.RangeTable) bool {
		return strings.ContainsFunc(symbol, func(r rune) bool { return unicode.In(r, tables...) })
	}
	return len(symbol) > maxPlainSymbol || advertisement.MatchString(symbol) ||
		has(unicode.Latin) && has(unicode.Cyrillic, unicode.Cherokee, unicode.Lisu, unicode.Cf)
}
