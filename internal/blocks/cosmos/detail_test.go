package cosmos

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAFailuresLogIsCutAfterTheCharacterThatFills16KiB(t *testing.T) {
	for _, letter := range []string{"x", "€", "\xff"} {
		kept := LogText([]byte(strings.Repeat(letter, 1<<20)))
		if len(kept) < 16<<10 || len(kept) >= 16<<10+utf8.UTFMax || !utf8.ValidString(kept) {
			t.Errorf("of %q, %d bytes are kept", letter, len(kept))
		}
	}
}
