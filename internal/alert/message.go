package alert

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Status is what a message says of its problem.
type Status string

// The statuses of a message.
const (
	Firing   Status = "firing"
	Resolved Status = "resolved"
	Testing  Status = "test"
)

// Message is one alert, and the body of the plain format.
type Message struct {
	Status Status `json:"status"`
	// Summary says all the rest for a person. encode fills it in.
	Summary string `json:"summary"`
	monitor.Problem
	Instance string `json:"instance,omitempty"`
	ChainID  string `json:"chain_id,omitempty"`
	Host     string `json:"host"`
	// At is when the alert was raised, or when its problem ended.
	At time.Time `json:"at"`
}

func (m Message) summary() string {
	who := strings.TrimSpace("Basalt " + m.Instance)
	if m.ChainID != "" {
		who += " (" + m.ChainID + ")"
	}
	who = text.Clean(who + " on " + m.Host)
	switch m.Status {
	case Resolved:
		return fmt.Sprintf("✅ %s: resolved after %s. It was: %s.", who, m.At.Sub(m.Since).Round(time.Second), m.Text)
	case Testing:
		return fmt.Sprintf("🔔 %s: %s.", who, m.Text)
	default:
		return fmt.Sprintf("🔴 %s: %s. Since %s.", who, m.Problem, m.Since.Format("2006-01-02 15:04:05 MST"))
	}
}

// The most UTF-16 units in a message. Discord refuses more, and Slack asks for no more.
const (
	discordLimit = 2000
	slackLimit   = 4000
)

// A node's words must not become a mention, a link or markup.
var (
	slackEscapes   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	discordEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "[", `\[`, "<", `\<`)
)

type slackMessage struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

type discordMessage struct {
	Content         string `json:"content"`
	Flags           int    `json:"flags"`
	AllowedMentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

const discordSuppressEmbeds = 1 << 2

func (m Message) encode(format string) ([]byte, error) {
	m.Summary = m.summary()
	switch format {
	case config.FormatSlack:
		return json.Marshal(slackMessage{Text: escapeWithin(m.Summary, slackEscapes, slackLimit)})
	case config.FormatDiscord:
		return json.Marshal(discordMessage{Content: escapeWithin(m.Summary, discordEscapes, discordLimit), Flags: discordSuppressEmbeds})
	default:
		return json.Marshal(m)
	}
}

// escapeWithin escapes s, and cuts it to limit UTF-16 units, never inside an escape.
func escapeWithin(s string, escapes *strings.Replacer, limit int) string {
	var out strings.Builder
	units := 0
	for _, r := range s {
		escaped := escapes.Replace(string(r))
		units += len(utf16.Encode([]rune(escaped)))
		if units >= limit {
			return out.String() + "…"
		}
		out.WriteString(escaped)
	}
	return out.String()
}
