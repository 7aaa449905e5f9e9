package text

import "testing"

func TestClean(t *testing.T) {
	got := Clean("a\x1b[2J\nb\x00\xff\u009b\u202eé")
	if want := "a\ufffd[2J b\ufffd\ufffd\ufffd\ufffdé"; got != want {
		t.Errorf("Clean = %q, want %q", got, want)
	}
}

func TestClip(t *testing.T) {
	for limit, want := range map[int]string{-1: "", 0: "", 1: "…", 3: "hé…", 5: "héllo"} {
		if got := Clip("héllo", limit); got != want {
			t.Errorf("Clip(%d) = %q, want %q", limit, got, want)
		}
	}
}

func TestStorable(t *testing.T) {
	if got, exact := Storable("é\n"); got != "é\n" || !exact {
		t.Errorf("valid text became %q", got)
	}
	if got, exact := Storable("a\x00\xff"); got != `"a\x00\xff"` || exact {
		t.Errorf("binary text became %q", got)
	}
}
