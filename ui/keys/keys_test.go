package keys

import (
	"flag"
	"os"
	"slices"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(Markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != Markdown() {
		t.Fatalf("docs/keys.md is stale (%v): run make keys", err)
	}
}

func TestNoKeyHasTwoMeanings(t *testing.T) {
	for _, s := range table {
		scopes := []Scope{s.scope, Lists, Everywhere}
		if slices.Contains([]Scope{Question, Review, Leaving, Commands, Typing}, s.scope) {
			scopes = scopes[:1]
		}
		meaning := map[string]Action{}
		for _, scope := range scopes {
			for _, b := range In(scope) {
				for _, key := range b.Keys {
					if before, ok := meaning[key]; ok && before != b.Action {
						t.Errorf("%q has two meanings in %s", key, s.scope)
					}
					meaning[key] = b.Action
				}
			}
		}
	}
}

func TestHintsShareEntriesAndHideCommandsWhenReadOnly(t *testing.T) {
	if got := Hints(Dead, false)[:2]; !slices.Equal(got, []Hint{{"r/R", "retry"}, {"d/D", "dismiss"}}) {
		t.Errorf("got %v", got)
	}
	if got := Hints(Dead, true)[0]; got != (Hint{"/", "filter"}) {
		t.Errorf("got %v", got)
	}
}
