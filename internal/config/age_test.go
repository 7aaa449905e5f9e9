package config

import (
	"strings"
	"testing"
)

func TestAnAgeIsReadAsPeopleWriteItAndNeverGuessed(t *testing.T) {
	for typed, want := range map[string]string{
		"90d": "90d", " 90 Days": "90d", "2w": "14d", "1y": "365d", "48h": "2d", "30m0s": "30m0s", "45s": "45s", "0": "0", "forever": "0",
		"6m": "months or minutes", "6M": "months or minutes", "90": "with its unit", "-1h": "with its unit", "3 months": "with its unit",
		"99999999999999999999d": "100 years", "101y": "100 years",
	} {
		var age Age
		err := age.UnmarshalText([]byte(typed))
		if err == nil && age.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, %v; want %s", typed, age, err, want)
		}
	}
}

func TestANegativeStartHeightDrawsAWarning(t *testing.T) {
	c := &checker{}
	indexer := Default().Indexer
	indexer.StartHeight = -1000
	indexer.validate(c)
	if indexer.StartHeight != 1 || len(c.warnings) != 1 || !strings.Contains(c.warnings[0], "indexer.start_height: -1000 is taken for 1") {
		t.Errorf("height %d, and warnings %q", indexer.StartHeight, c.warnings)
	}
}
