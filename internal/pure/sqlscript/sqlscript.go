// Package sqlscript finds the statements of a PostgreSQL script. It serves to recognise a few of
// them: the server should always get the script whole.
package sqlscript

import (
	"regexp"
	"strings"
)

// Statement is a piece of a script that ends at a semicolon outside quotes and comments.
type Statement struct {
	From, To int // Byte offsets, the semicolon included.
	// Head is its first words with one space between them: no comments, and no case or quotes on names.
	Head string
}

const maxHeadBytes = 400

var dollarTag = regexp.MustCompile(`^\$(?:[\pL_][\pL\d_]*)?\$`)

// Split returns the statements of a script, without the empty ones.
func Split(sql string) []Statement {
	var all []Statement
	var current Statement
	for at := 0; at < len(sql); {
		size, word := token(sql[at:])
		if word != "" && word != ";" {
			if current.Head == "" {
				current.From = at
			}
			if len(current.Head) < maxHeadBytes {
				current.Head += word + " "
			}
		}
		at += size
		if word == ";" || at == len(sql) {
			current.To = at
			if current.Head != "" {
				all = append(all, current)
			}
			current = Statement{}
		}
	}
	return all
}

// token measures the token that s starts with, and gives it as a word of a head:
// "" for space and comments, and "'" for any string.
func token(s string) (size int, word string) {
	switch {
	case s[0] <= ' ':
		return 1, ""
	case strings.HasPrefix(s, "--"):
		if end := strings.IndexAny(s, "\r\n"); end >= 0 {
			return end, ""
		}
		return len(s), ""
	case strings.HasPrefix(s, "/*"):
		return commentEnd(s), ""
	case s[0] == '"':
		size = quoteEnd(s, 0, false)
		return size, strings.NewReplacer(`"`, "", " ", "\x00", ";", "\x00").Replace(s[:size])
	case s[0] == '\'':
		return quoteEnd(s, 0, false), "'"
	case strings.HasPrefix(s, "E'") || strings.HasPrefix(s, "e'"):
		return quoteEnd(s, 1, true), "'"
	case s[0] == '$':
		tag := dollarTag.FindString(s)
		if tag == "" {
			return 1, "$"
		}
		if end := strings.Index(s[len(tag):], tag); end >= 0 {
			return end + 2*len(tag), "'"
		}
		return len(s), "'"
	}
	for size < len(s) && inName(s[size]) {
		size++
	}
	size = max(size, 1)
	return size, strings.ToLower(s[:size])
}

func inName(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// quoteEnd returns the offset after the quote that closes the one at open.
func quoteEnd(s string, open int, backslashes bool) int {
	for i := open + 1; i < len(s); i++ {
		doubled := s[i] == s[open] && i+1 < len(s) && s[i+1] == s[open]
		if doubled || backslashes && s[i] == '\\' {
			i++
		} else if s[i] == s[open] {
			return i + 1
		}
	}
	return len(s)
}

// commentEnd returns the offset after a block comment. They nest.
func commentEnd(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(s)
}
