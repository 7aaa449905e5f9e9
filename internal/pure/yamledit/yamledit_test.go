package yamledit_test

import (
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/pure/yamledit"
)

func TestAnEditTouchesNothingElse(t *testing.T) {
	const item = "name: n\n# why\ncolumns:\n  - {name: c} # 12\n"
	const block = "- name: n\n  # why\n  columns:\n    - {name: c} # 12\n"
	const nested = "  - name: n\n    # why\n    columns:\n      - {name: c} # 12\n"
	const flow = "{name: n, columns: [{name: c}]}"
	for _, c := range []struct{ name, text, set, add, want string }{
		{"a value", "a:\n  b: 1   # one\n\n  c: 2\n", "a.b", "", "a:\n  b: 7   # one\n\n  c: 2\n"},
		{"a quoted value after wide letters", "a: {é: ü, b: \"1\"}", "a.b", "", "a: {é: ü, b: 7}\n"},
		{"an alias", "x: &n 1\na: {b: *n}\n", "a.b", "", "x: &n 1\na: {b: 7}\n"},
		{"no value", "a:\n  b: # none\n", "a.b", "", "a:\n  b: 7 # none\n"},
		{"a key", "a:\n    c: [1,\n      2]\n    # d: 3\n\n# Next.\ne: 1\n", "a.b", "", "a:\n    c: [1,\n      2]\n    b: 7\n    # d: 3\n\n# Next.\ne: 1\n"},
		{"a key in braces", "a: {c: 'it''s }', d: \"\\\"}\" } # }\n", "a.b", "", "a: {c: 'it''s }', d: \"\\\"}\", b: 7 } # }\n"},
		{"a key in an empty section", "a: # soon\n  # b: 1\ne: 1\n", "a.b", "", "a: # soon\n  b: 7\n  # b: 1\ne: 1\n"},
		{"a section", "---\ne: 1\n\n# The end.\n...\n", "a.b", "", "---\ne: 1\n\na:\n  b: 7\n\n# The end.\n...\n"},
		{"a file of comments", "# Mine.", "a.b", "", "# Mine.\na:\n  b: 7\n"},
		{"JSON", "{\n  \"e\": 1\n}\n", "a.b", "", "{\n  \"e\": 1, a: {b: 7}\n}\n"},
		{"Windows", "\ufeffa: {b: 1}\r\nc: 2\r\n", "a.b", "", "\ufeffa: {b: 7}\r\nc: 2\r\n"},
		{"a key of an item", "a:\n-\n- c: 1\n  d:\n    e: 2\n-\n  c: 3\n", "a.0.b", "", "a:\n-\n- c: 1\n  d:\n    e: 2\n  b: 7\n-\n  c: 3\n"},
		{"an item", "a:\n- x: 1\n  # of x\n# - y\nb: 1\n", "", "a", "a:\n- x: 1\n  # of x\n" + block + "# - y\nb: 1\n"},
		{"an item in brackets", "a: [\n  x, # first\n]\n", "", "a", "a: [\n  x, " + flow + " # first\n]\n"},
		{"an item in empty brackets", "a: []\n", "", "a", "a: [" + flow + "]\n"},
		{"an item for null", "a: ~\nb: 1\n", "", "a", "a:\n" + nested + "b: 1\n"},
		{"an item in an empty file", "", "", "a", "a:\n" + nested},
	} {
		d, err := yamledit.Open([]byte(c.text))
		if err == nil && c.set != "" {
			err = d.Set(strings.Split(c.set, "."), "7")
		} else if err == nil {
			err = d.Append(strings.Split(c.add, "."), item)
		}
		if err != nil || string(d.Bytes()) != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, d.Bytes(), err, c.want)
		}
	}
}

func TestWhatIsSharedIsRefused(t *testing.T) {
	for _, text := range []string{"x: &s {b: 1}\na: *s\n", "a: {b: &n 1}\nc: *n\n", "a: {b: [1]}", "a: text"} {
		d, _ := yamledit.Open([]byte(text))
		if err := d.Set([]string{"a", "b"}, "7"); err == nil {
			t.Errorf("%q became %q", text, d.Bytes())
		}
	}
}

func TestTheDiffHasOnlyWhatChanged(t *testing.T) {
	d, _ := yamledit.Open([]byte("password: x\na: {b: 1}\nc:\n  d: 1\n"))
	for _, path := range []string{"a.b", "a.e", "c.f"} {
		if err := d.Set(strings.Split(path, "."), "7"); err != nil {
			t.Fatal(err)
		}
	}
	if got := strings.Join(d.Diff(), "|"); got != "@@ line 2|-a: {b: 1}|+a: {b: 7, e: 7}|@@ line 5|+  f: 7" {
		t.Errorf("got %s", got)
	}
}
