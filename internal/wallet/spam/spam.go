// Package spam judges what a token says about itself, for the providers that have no opinion.
package spam

import (
	"regexp"

	"github.com/basalt-indexer/basalt/internal/text"
)

const (
	maxSymbol   = 40
	maxDecimals = 255
	// shortestLure spares ordinary symbols the pattern.
	shortestLure = len("a.com")
)

// lure matches a symbol that is a web address, or that tells its holder to go and get something.
var lure = regexp.MustCompile(`(?i)https?:|www\.|t\.me/|\w\.(com|net|org|xyz|site|top|app)\b|\b(claim|visit)\W+\w`)

// Vet returns a symbol and decimals that are safe to store and show, and whether the token is spam:
// because a provider flagged it, its symbol is a lure, or its decimals are impossible.
func Vet(symbol string, decimals int, flagged bool) (string, int, bool) {
	flagged = flagged || len(symbol) >= shortestLure && lure.MatchString(symbol)
	if decimals < 0 || decimals > maxDecimals {
		decimals, flagged = 0, true
	}
	return text.Clip(text.Clean(symbol), maxSymbol), decimals, flagged
}
