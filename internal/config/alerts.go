package config

import (
	"fmt"
	"net/url"
	"strings"
	"time"
)

// The formats of a webhook's messages.
const (
	FormatJSON    = "json"
	FormatSlack   = "slack"
	FormatDiscord = "discord"
)

const maxAlertWebhooks = 16

// Alerts says who is told of problems, and when.
type Alerts struct {
	Webhooks  []AlertWebhook `yaml:"webhooks"`
	Heartbeat Heartbeat      `yaml:"heartbeat"`
	After     time.Duration  `yaml:"after"`
	MaxLag    int64          `yaml:"max_lag"`
	// Disks are folders whose disks are watched, besides the private database's.
	Disks []string `yaml:"disks"`
}

// AlertWebhook is one receiver of messages.
type AlertWebhook struct {
	URL     string  `yaml:"url" secret:"url"`
	Format  string  `yaml:"format"`
	Headers Headers `yaml:"headers"`
}

// Heartbeat is the URL that is pinged while all is well.
type Heartbeat struct {
	URL      string        `yaml:"url" env:"ALERTS_HEARTBEAT_URL" secret:"url"` // Empty: none.
	Interval time.Duration `yaml:"interval"`
}

// UnmarshalText lets a bare URL stand for the whole entry.
func (w *AlertWebhook) UnmarshalText(address []byte) error {
	w.URL = string(address)
	return nil
}

// UnmarshalText lets a bare URL stand for the whole section.
func (h *Heartbeat) UnmarshalText(address []byte) error {
	h.URL = string(address)
	return nil
}

func (a *Alerts) validate(c *checker) {
	if len(a.Webhooks) > maxAlertWebhooks {
		c.fail("alerts.webhooks", "got %d; want at most %d", len(a.Webhooks), maxAlertWebhooks)
		return
	}
	for i := range a.Webhooks {
		w := &a.Webhooks[i]
		key := fmt.Sprintf("alerts.webhooks[%d]", i)
		c.exactURL(key+".url", &w.URL)
		c.headers(key+".headers", w.Headers)
		w.Format = strings.ToLower(strings.TrimSpace(w.Format))
		orDefault(&w.Format, formatFor(w.URL))
		c.oneOf(key+".format", w.Format, FormatJSON, FormatSlack, FormatDiscord)
	}
	if a.Heartbeat.URL != "" {
		c.exactURL("alerts.heartbeat.url", &a.Heartbeat.URL)
	}
	if a.Heartbeat.Interval < time.Second {
		c.fail("alerts.heartbeat.interval", "got %s; want a duration of 1s or more", a.Heartbeat.Interval)
	}
	if a.After < 0 {
		c.fail("alerts.after", "got %s; want a duration such as 30s, or 0", a.After)
	}
	between(c, "alerts.max_lag", a.MaxLag, 1, maxHeight)
}

// exactURL is httpURL for an address that is called as it stands, with any trailing slash.
func (c *checker) exactURL(key string, address *string) {
	*address = strings.TrimSpace(*address)
	trimmed := *address
	c.httpURL(key, &trimmed)
}

// formatFor tells the format from the address that Slack or Discord gave out.
func formatFor(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return FormatJSON
	}
	under := func(domain string) bool { return strings.HasSuffix("."+strings.ToLower(u.Hostname()), "."+domain) }
	onDiscord := under("discord.com") || under("discordapp.com")
	switch {
	case under("hooks.slack.com"), under("hooks.slack-gov.com"), onDiscord && strings.HasSuffix(u.Path, "/slack"):
		return FormatSlack
	case onDiscord:
		return FormatDiscord
	}
	return FormatJSON
}
