package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const maxFileBytes = 1 << 20

// DecodeFile reads another of Basalt's YAML files into the struct at target,
// with the config file's limits, leniency and messages.
func DecodeFile[T any](path string, target *T) (warnings []string, err error) {
	c := newChecker()
	if err := decodeFile(c, path, target); err != nil {
		return nil, err
	}
	return c.warnings, c.err()
}

// decodeFile reads the YAML file at path over target, a pointer to a struct.
// It returns what makes the whole file unusable; faults of single keys go to c.
func decodeFile(c *checker, path string, target any) error {
	data, err := readFile(path)
	if err != nil {
		return err
	}
	return decodeBytes(c, path, data, target)
}

// readFile stops one byte past the limit.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxFileBytes+1))
}

func decodeBytes(c *checker, name string, data []byte, target any) error {
	if len(data) > maxFileBytes {
		return fmt.Errorf("%s: larger than the limit of 1 MiB; is it the right file?", name)
	}
	stream := yaml.NewDecoder(bytes.NewReader(data))
	d := &decoder{checker: c, file: name, root: reflect.ValueOf(target), budget: maxValues}
	for seen := false; ; {
		var doc yaml.Node
		if err := stream.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return explainSyntax(name, data, err)
		}
		root := doc.Content[0]
		if isNull(root) {
			continue
		}
		if seen {
			return fmt.Errorf("%s:%d: a second YAML document starts here; remove the --- line", name, doc.Line)
		}
		seen = true
		d.decode(root, d.root.Elem(), "", false)
	}
	if d.budget < 0 {
		return fmt.Errorf("%s: more than %d values once its aliases are expanded", name, maxValues)
	}
	return nil
}

const noBreakSpace = "this line has a no-break space, as web pages leave; type plain spaces"

// commonMistakes are the traces of editing and pasting that break a file.
var commonMistakes = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile("^```"), "this line is a Markdown fence; remove it and its twin"},
	{regexp.MustCompile(`^[ -]*\t\s*[^\s#]`), "this line is indented with a tab; YAML takes only spaces"},
	{regexp.MustCompile(`^[^#"']*\x{a0}`), noBreakSpace},
}

var syntaxLine = regexp.MustCompile(`^line (\d+): `)

// explainSyntax names the usual causes, which the parser's messages do not.
func explainSyntax(name string, data []byte, err error) error {
	msg := strings.TrimPrefix(err.Error(), "yaml: ")
	lines := strings.Split(string(data), "\n")
	for _, mistake := range commonMistakes {
		if i := slices.IndexFunc(lines, mistake.line.MatchString); i >= 0 {
			return fmt.Errorf("%s:%d: %s", name, i+1, mistake.cause)
		}
	}
	if i := slices.IndexFunc(lines, func(s string) bool { return !utf8.ValidString(s) }); i >= 0 && strings.Contains(msg, "UTF-8") {
		return fmt.Errorf("%s:%d: this line is not UTF-8; save the file as UTF-8", name, i+1)
	}
	if strings.Contains(msg, "unknown anchor") {
		// The parser's message repeats the value, which may be a password.
		return fmt.Errorf("%s: a value starts with * but names no anchor; put it in quotes", name)
	}
	if m := syntaxLine.FindStringSubmatch(msg); m != nil {
		name += ":" + m[1]
		msg = msg[len(m[0]):]
	}
	return fmt.Errorf("%s: not valid YAML: %s; check the indentation and the quotes from here on", name, msg)
}
