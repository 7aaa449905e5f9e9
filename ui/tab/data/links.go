package data

import (
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/ui/tab"
)

// browse opens the rows behind the line under the cursor.
func (t *Tab) browse() {
	at := t.cursors[t.focus].Index
	_, q, _ := t.subject()
	switch d := t.data.Answer; {
	case q.Provider != "":
		t.env.Follow(tab.Link{Table: d.UsageTable, Filter: "provider=" + q.Provider})
	case q.Chain != "":
		t.env.Follow(tab.Link{Table: d.UsageTable, Filter: `chain="` + q.Chain + `"`})
	case t.focus == daily && d.UsageTable != "":
		t.env.Follow(tab.Link{Table: d.UsageTable})
	case t.focus == tables && at < len(d.Tables):
		name := d.Tables[at].Name
		t.env.Follow(tab.Link{Table: name[strings.LastIndexByte(name, '.')+1:]})
	case t.focus == anomalies && at < len(d.Anomalies):
		t.env.Follow(tab.Link{Table: d.Anomalies[at].Handler, Filter: strconv.FormatInt(d.Anomalies[at].Height, 10)})
	default:
		t.env.Refuse("Only providers, chains, tables and anomalies lead to rows.")
	}
}
