package spam_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/wallet/spam"
)

func TestLuresAreSpamAndOddSymbolsAreNot(t *testing.T) {
	for symbol, want := range map[string]bool{
		"Visit usdc-gift.io to claim": true, "$ RewardETH.com": true, "https://x": true, "CLAIM-PRIZE": true, "t.me/drop": true,
		"USDC.e": false, "BTC.b": false, "CLAIM": false, "yvUSDC-1": false, "RECLAIM V2": false, "": false,
	} {
		if _, _, got := spam.Vet(symbol, 18, false); got != want {
			t.Errorf("%q is spam: %v, want %v", symbol, got, want)
		}
	}
	if _, decimals, got := spam.Vet("BIG", 1<<30, false); decimals != 0 || !got {
		t.Errorf("impossible decimals became %d, spam %v", decimals, got)
	}
}
