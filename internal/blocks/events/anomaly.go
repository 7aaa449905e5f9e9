package events

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Reason is what was done with a value that could not be stored as it came.
type Reason string

// The reasons for an anomaly. They are stored.
const (
	Saturated  Reason = "saturated"  // out of range: the column holds the nearest value that it can
	Unparsable Reason = "unparsable" // not of the column's type: it holds NULL, or 0 if it cannot
	Missing    Reason = "missing"    // absent from a column that cannot be NULL: it holds 0
	Escaped    Reason = "escaped"    // not valid text: the column holds it quoted, with escapes
	Repeated   Reason = "repeated"   // a later value of the same key is stored in its place
	Ambiguous  Reason = "ambiguous"  // absent, and earlier events offer several values: it holds NULL
	Skipped    Reason = "skipped"    // the record made no row; the value is what it had
)

// Anomaly keeps the exact text of a value of the event being decoded.
func (r *Rows) Anomaly(record int16, field string, reason Reason, value []byte) {
	stored, _ := text.Storable(string(value))
	r.Anomalies = r.begin(r.Anomalies, len(Anomalies.Columns), record).
		withBytes([]byte(r.handler)).withBytes([]byte(field)).withBytes([]byte(reason)).withBytes([]byte(stored))
}

// Skip records that a record made no row because of a field, and keeps the attributes that
// belongs accepts, as a JSON list of pairs.
func (r *Rows) Skip(record int16, field string, belongs func(key []byte) bool) {
	pairs := [][2]string{}
	for key, value := range r.event.Attrs() {
		if belongs(key) {
			storedKey, _ := text.Storable(string(key))
			storedValue, _ := text.Storable(string(value))
			pairs = append(pairs, [2]string{storedKey, storedValue})
		}
	}
	list, _ := json.Marshal(pairs) // strings always marshal
	r.Anomaly(record, field, Skipped, list)
}

// Storable returns value as text that PostgreSQL accepts, with an anomaly if it had to change.
func (r *Rows) Storable(record int16, field string, value []byte) []byte {
	if utf8.Valid(value) && bytes.IndexByte(value, 0) < 0 {
		return value
	}
	r.Anomaly(record, field, Escaped, value)
	stored, _ := text.Storable(string(value))
	return []byte(stored)
}

// ReadInteger reads a decimal integer of so many bits, with an anomaly if it is saturated.
// It reports false, and records nothing, if value is no integer.
func (r *Rows) ReadInteger(record int16, field string, value []byte, bits int) (int64, bool) {
	n, err := strconv.ParseInt(string(value), 10, bits)
	// ParseInt reports the range as soon as it overflows, whatever follows.
	if errors.Is(err, strconv.ErrRange) && len(bytes.TrimLeft(value[1:], "0123456789")) == 0 {
		r.Anomaly(record, field, Saturated, value)
		return n, true
	}
	return n, err == nil
}

// NoRecord is the record of a key whose suffix is too large for record_idx.
const NoRecord = -1

// SplitSuffix splits a key like "CU.17" into its name and its record. A key without a numeric
// suffix belongs to record 0.
func SplitSuffix(key []byte) (name []byte, record int16) {
	dot := len(key) - 1
	for dot >= 0 && key[dot]-'0' <= 9 {
		dot--
	}
	if dot < 0 || dot == len(key)-1 || key[dot] != '.' {
		return key, 0
	}
	n := 0
	for _, digit := range key[dot+1:] {
		n = n*10 + int(digit-'0')
		if n > math.MaxInt16 {
			return key[:dot], NoRecord
		}
	}
	return key[:dot], int16(n)
}
