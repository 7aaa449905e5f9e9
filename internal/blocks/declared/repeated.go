package declared

import (
	"math"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
)

// AddedBySDK reports whether the SDK appends a key to events, after their own attributes.
func AddedBySDK(key string) bool {
	return key == "msg_index" || key == "authz_msg_index" || key == "mode"
}

// numberRepetitions returns the record of each attribute of an event that repeats its keys.
// Undeclared keys count too, so that adding a column does not regroup the others.
func numberRepetitions(event *cosmos.Event) []int16 {
	var keys []string
	var records []int16
	for key := range event.Attrs() {
		keys = append(keys, string(key))
		records = append(records, everyRecord)
	}
	for len(keys) > 0 && AddedBySDK(keys[len(keys)-1]) {
		keys = keys[:len(keys)-1]
	}
	counts := map[string]int{}
	runs := 0
	for i, key := range keys {
		counts[key]++
		if i == 0 || key != keys[i-1] {
			runs++
		}
	}
	if runs == len(counts) {
		numberLists(keys, counts, records)
	} else {
		numberGroups(keys, counts, records)
	}
	return records
}

// numberLists reads keys such as a, a, b, b: the nth a goes with the nth b.
func numberLists(keys []string, counts map[string]int, records []int16) {
	met := map[string]int{}
	for i, key := range keys {
		if counts[key] > 1 {
			records[i] = recordIndex(met[key])
			met[key]++
		}
	}
}

// numberGroups reads keys such as a, b, a, b. A record begins at the first key that repeats,
// at each return of that key, and at any key that the record already has.
func numberGroups(keys []string, counts map[string]int, records []int16) {
	first := 0
	for counts[keys[first]] == 1 {
		first++
	}
	record := -1
	inRecord := map[string]bool{}
	for i := first; i < len(keys); i++ {
		if keys[i] == keys[first] || inRecord[keys[i]] {
			record++
			inRecord = map[string]bool{}
		}
		inRecord[keys[i]] = true
		records[i] = recordIndex(record)
	}
}

func recordIndex(n int) int16 {
	if n > math.MaxInt16 {
		return events.NoRecord
	}
	return int16(n)
}
