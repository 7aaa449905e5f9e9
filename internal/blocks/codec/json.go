package codec

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// AppendString appends text as a JSON string that jsonb accepts. A NUL, and each byte that is not
// UTF-8, becomes U+FFFD, and then it is not exact.
func AppendString(out, text []byte) (_ []byte, exact bool) {
	const hex = "0123456789abcdef"
	exact = true
	out = append(out, '"')
	for len(text) > 0 {
		run := 0
		for run < len(text) && text[run] >= ' ' && text[run] < utf8.RuneSelf && text[run] != '"' && text[run] != '\\' {
			run++
		}
		out = append(out, text[:run]...)
		r, size := utf8.DecodeRune(text[run:])
		switch {
		case size == 0:
		case r == 0 || r == utf8.RuneError && size == 1:
			out = utf8.AppendRune(out, utf8.RuneError)
			exact = false
		case r < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		default:
			out = utf8.AppendRune(out, r)
		}
		text = text[run+size:]
	}
	return append(out, '"'), exact
}

// Clean appends other people's JSON in a form that jsonb accepts: texts are as AppendString has
// them, and a number that numeric may not hold becomes text. It reports false, and appends
// nothing, if that is no JSON or is nested deeper than MaxDepth.
func Clean(out, given []byte) (_ []byte, exact, ok bool) {
	if !json.Valid(given) {
		return out, false, false
	}
	cleaned, depth := out, 0
	exact = true
	for len(given) > 0 && depth <= MaxDepth {
		size, same := 1, true
		switch c := given[0]; {
		case c == '"':
			size = stringSize(given)
			cleaned, same = cleanString(cleaned, given[:size])
		case c == '-' || c >= '0' && c <= '9':
			size = len(given) - len(bytes.TrimLeft(given, "+-.eE0123456789"))
			cleaned, same = cleanNumber(cleaned, given[:size])
		case c == '{' || c == '[':
			depth++
			cleaned = append(cleaned, c)
		case c == '}' || c == ']':
			depth--
			cleaned = append(cleaned, c)
		default:
			cleaned = append(cleaned, c)
		}
		exact = exact && same
		given = given[size:]
	}
	if depth > MaxDepth {
		return out, false, false
	}
	return cleaned, exact, true
}

// stringSize returns the length, with its quotes, of the string that valid JSON begins with.
func stringSize(valid []byte) int {
	end := 1
	for valid[end] != '"' {
		if valid[end] == '\\' {
			end++
		}
		end++
	}
	return end + 1
}

func cleanString(out, quoted []byte) (_ []byte, exact bool) {
	if utf8.Valid(quoted) && !bytes.Contains(quoted, []byte(`\u`)) {
		return append(out, quoted...), true
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // it is valid; what is not Unicode becomes U+FFFD
	out, exact = AppendString(out, []byte(text))
	return out, exact && !bytes.ContainsRune([]byte(text), utf8.RuneError)
}

func cleanNumber(out, number []byte) (_ []byte, exact bool) {
	const longest, longestExponent = 1000, len("e-308")
	exponent := bytes.IndexAny(number, "eE")
	if len(number) <= longest && (exponent < 0 || len(number)-exponent <= longestExponent) {
		return append(out, number...), true
	}
	out, _ = AppendString(out, number)
	return out, false
}
