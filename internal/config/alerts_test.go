package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAlertsAsUsersWriteThem(t *testing.T) {
	cfg := setup{file: `
alerts:
  heartbeat: https://ping.example/heartbeat/0123-4567
  webhooks:
    - url: https://hooks.slack.com/services/T0000001/B0000001/SLACKSECRET
    - https://ptb.discord.com/api/webhooks/123456789/DISCORDSECRET
    - {url: " https://pager.example/catch/ "}
    - {url: "https://chat.example/hook", format: Slack}
`}.load(t)
	var formats []string
	for _, w := range cfg.Alerts.Webhooks {
		formats = append(formats, w.Format)
	}
	same(t, "formats", formats, []string{"slack", "discord", "json", "slack"})
	same(t, "a trailing slash", cfg.Alerts.Webhooks[2].URL, "https://pager.example/catch/")
	same(t, "heartbeat", cfg.Alerts.Heartbeat, Heartbeat{"https://ping.example/heartbeat/0123-4567", time.Minute})
	secrets := strings.Join(cfg.Secrets(), " ")
	for word, secret := range map[string]bool{"SLACKSECRET": true, "DISCORDSECRET": true, "0123-4567": true, "webhooks": false} {
		same(t, word+" is a secret", strings.Contains(secrets, word), secret)
	}
}

func TestBadAlertAndWebSettingsAreNamedWithoutTheirSecrets(t *testing.T) {
	for content, want := range map[string]string{
		"alerts: {webhooks: [{url: hooks.slack.com/SECRET}]}":             "alerts.webhooks[0].url: want a URL",
		"alerts: {webhooks: 'https://a.example/SECRET'}":                  "alerts.webhooks: want a list",
		"alerts: {webhooks: [{url: 'https://a.example', format: teams}]}": "want json, slack or discord",
		"alerts: {heartbeat: SECRET}":                                     "alerts.heartbeat.url: want a URL",
		"web: {protect_reads: true}":                                      "needs a token",
		"web: {tls: {cert: a.pem}}":                                       "both cert and key",
		"web: {tls: {cert: a.pem, key: '-----BEGIN SECRET'}}":             "not their contents",
	} {
		path := filepath.Join(t.TempDir(), "config.yml")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, err := Load(Options{Path: path, Getenv: func(string) string { return "" }})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v", content, err)
		}
	}
}
