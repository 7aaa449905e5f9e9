package declared

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// maxNumber is the most bytes in a decimal. The SDK's largest has about a hundred digits.
const maxNumber = 1000

// sqlTypes gives each declared type's column type.
var sqlTypes = map[string]string{
	"text": "text", "dictionary": "integer", "integer": "bigint", "decimal": "numeric",
	"coins": "jsonb", "time": "timestamptz", "boolean": "boolean",
}

// encoders turn a value into PostgreSQL's binary form, or report that it is not of their type.
var encoders = map[string]func([]byte) ([]byte, bool){
	"decimal": encodeDecimal, "coins": encodeCoins, "time": encodeTime, "boolean": encodeBoolean,
}

// Fits reports whether a column of a declared type would store a value without an anomaly.
func Fits(kind string, value []byte) bool {
	value = unquote(value)
	if kind == "integer" {
		_, err := strconv.ParseInt(string(value), 10, 64)
		return err == nil
	}
	_, ok := encoders[kind](value)
	return ok
}

// unquote takes the quotes off a value of a typed event, which the SDK writes as JSON.
func unquote(value []byte) []byte {
	if n := len(value); n >= 2 && value[0] == '"' && value[n-1] == '"' {
		return value[1 : n-1]
	}
	return value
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
	seconds, err := strconv.ParseInt(string(value), 10, 64)
	at, ok := time.Unix(seconds, 0), err == nil && seconds >= 0 && seconds <= lastSecond
	for i := 0; i < len(timeLayouts) && !ok; i++ {
		at, err = time.Parse(timeLayouts[i], string(value))
		ok = err == nil
	}
	if !ok {
		return nil, false
	}
	stamp := pgtype.Timestamptz{Time: at, Valid: true}
	encoded, err := (&pgtype.TimestamptzCodec{}).PlanEncode(nil, pgtype.TimestamptzOID, pgtype.BinaryFormatCode, stamp).Encode(stamp, nil)
	return encoded, err == nil
}

func encodeBoolean(value []byte) ([]byte, bool) {
	truth, err := strconv.ParseBool(string(value))
	if truth {
		return []byte{1}, true
	}
	return []byte{0}, err == nil
}
