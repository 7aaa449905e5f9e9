package events

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
)

// maxNumber is the most bytes in a decimal. The SDK's largest has about a hundred digits.
const maxNumber = 1000

// encoders turn a value into PostgreSQL's binary form, or report that it is not of their type.
var encoders = map[Type]func([]byte) ([]byte, bool){Decimal: encodeDecimal, Coins: encodeCoins, Time: encodeTime, Boolean: encodeBoolean}

// Parse adds an attribute's value, read as the given type, which cannot be Integer32 or Real.
// A nil value is NULL. So is one that is not of the type, with an anomaly.
func (r *Rows) Parse(kind Type, record int16, field string, value []byte) {
	bare := value
	if kind != Text && kind != Dictionary {
		bare = Unquote(value)
	}
	switch {
	case bare == nil:
		r.Null()
		return
	case kind == Text:
		r.Text(r.Storable(record, field, value))
		return
	case kind == Dictionary:
		if word := r.Storable(record, field, value); len(word) <= dictionary.MaxName {
			r.Name(word)
			return
		}
	case len(bare) == 0 && kind != Coins:
		r.Null()
		return
	case kind == Integer:
		if n, ok := r.ReadInteger(record, field, bare, 64); ok {
			r.Int64(n)
			return
		}
	default:
		if encoded, ok := encoders[kind](bare); ok {
			r.add(kind, r.Data.withBytes(encoded))
			return
		}
	}
	r.Anomaly(record, field, Unparsable, value)
	r.Null()
}

// Fits reports whether Parse would read a value as a number, coins, a time or a boolean without an anomaly.
func Fits(kind Type, value []byte) bool {
	if kind == Integer {
		_, err := strconv.ParseInt(string(Unquote(value)), 10, 64)
		return err == nil
	}
	_, ok := encoders[kind](Unquote(value))
	return ok
}

// Unquote reads a value of a typed event, which the SDK writes as JSON. A string gives its text,
// and null gives nil. Anything else comes back as it is, as does a string that would lose bytes.
func Unquote(value []byte) []byte {
	if string(value) == "null" {
		return nil
	}
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	inner := value[1 : len(value)-1]
	if !bytes.ContainsAny(inner, `"\`) {
		return inner
	}
	var decoded string
	if json.Unmarshal(value, &decoded) != nil {
		return value
	}
	// The decoder puts U+FFFD for what is not Unicode.
	const replacement = "\uFFFD"
	meant := bytes.Count(inner, []byte(replacement)) + bytes.Count(inner, []byte(`\ufffd`)) + bytes.Count(inner, []byte(`\uFFFD`))
	if strings.Count(decoded, replacement) > meant {
		return value
	}
	return []byte(decoded)
}

var plainDecimal = regexp.MustCompile(`^[-+]?\d+(\.\d+)?$`)

func encodeDecimal(value []byte) ([]byte, bool) {
	var n pgtype.Numeric
	if len(value) > maxNumber || !plainDecimal.Match(value) || n.Scan(string(value)) != nil {
		return nil, false
	}
	encoded, err := pgtype.NumericCodec{}.PlanEncode(nil, pgtype.NumericOID, pgtype.BinaryFormatCode, n).Encode(n, nil)
	return encoded, err == nil
}

var coin = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-zA-Z][a-zA-Z0-9/:._-]{1,127})$`)

// encodeCoins turns "5uatom,7ulava" into {"uatom": "5", "ulava": "7"}. The amounts are strings,
// since JSON's readers round large numbers. It also reads the form of typed events.
func encodeCoins(value []byte) ([]byte, bool) {
	amounts := map[string]string{}
	for _, text := range splitCoins(value) {
		found := coin.FindStringSubmatch(strings.TrimSpace(text))
		if found == nil || amounts[found[2]] != "" {
			return nil, false
		}
		amounts[found[2]] = found[1]
	}
	const jsonbVersion = 1
	object, err := json.Marshal(amounts)
	return append([]byte{jsonbVersion}, object...), err == nil
}

func splitCoins(value []byte) (coins []string) {
	if len(value) == 0 {
		return nil
	}
	list := value
	if value[0] == '{' {
		list = []byte("[" + string(value) + "]")
	}
	var typed []struct{ Denom, Amount string }
	if list[0] != '[' || json.Unmarshal(list, &typed) != nil {
		return strings.Split(string(value), ",")
	}
	for _, c := range typed {
		coins = append(coins, c.Amount+" "+c.Denom)
	}
	return coins
}

// timeLayouts are those that chains use. One without a zone means UTC.
var timeLayouts = []string{time.RFC3339Nano, time.DateTime, "2006-01-02 15:04:05.999999999 -0700 MST"}

func encodeTime(value []byte) ([]byte, bool) {
	const lastSecond = 253402300799 // of the year 9999
	if seconds, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return timestamp(time.Unix(seconds, 0)), seconds >= 0 && seconds <= lastSecond
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, string(value)); err == nil {
			return timestamp(at), true
		}
	}
	return nil, false
}

func encodeBoolean(value []byte) ([]byte, bool) {
	truth, err := strconv.ParseBool(string(value))
	if truth {
		return []byte{1}, true
	}
	return []byte{0}, err == nil
}
