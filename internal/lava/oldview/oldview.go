package aggregate

import (
	"regexp"
	"slices"
)

// onOldView matches the head of a statement that only a materialised
// mv_relay_daily could take, and captures the schema if it names one.
var onOldView = regexp.MustCompile(`^(?:` +
	`(?:create|refresh|drop|alter|comment on) materialized view (?:concurrently |if not exists |if exists )?|` +
	`create (?:unique )?index (?:\S+ ){0,5}?on (?:only )?` +
	`)(?:(\S+) \. )?mv_relay_daily (?:[^.,]|$)`)

// withoutOldView blanks the statements with which lava-indexer built and refreshed
// mv_relay_daily in one of schemas: here it is a live view, which takes none of
// them. The rest keeps its line numbers.
func withoutOldView(sql string, schemas ...string) (rest string, removed int) {
	kept := []byte(sql)
	for _, s := range statements(sql) {
		m := onOldView.FindStringSubmatch(s.head)
		if m == nil || m[1] != "" && !slices.Contains(schemas, m[1]) {
			continue
		}
		removed++
		for i := s.from; i < s.to; i++ {
			if kept[i] != '\n' {
				kept[i] = ' '
			}
		}
	}
	return string(kept), removed
}

// legacySchema is where lava-indexer's own files put the view, whatever its config said.
const legacySchema = "app"
