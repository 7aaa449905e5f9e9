package config

import "strings"

// Web configures the HTTP listener.
type Web struct {
	Enabled bool   `yaml:"enabled" env:"WEB_ENABLED"`
	Addr    string `yaml:"addr" env:"WEB_ADDR"`
	Token   string `yaml:"token" env:"WEB_TOKEN" secret:"value"`
	// ProtectReads asks for the token everywhere but the health routes and signed webhooks.
	ProtectReads bool `yaml:"protect_reads" env:"WEB_PROTECT_READS"`
	TLS          TLS  `yaml:"tls"`
}

// TLS names two PEM files, or neither.
type TLS struct {
	Cert string `yaml:"cert" env:"WEB_TLS_CERT"`
	Key  string `yaml:"key" env:"WEB_TLS_KEY"`
}

func (w *Web) validate(c *checker) {
	orDefault(&w.Addr, Default().Web.Addr)
	if !w.Enabled {
		return
	}
	c.listenAddr("web.addr", w.Addr)
	if w.ProtectReads && strings.TrimSpace(w.Token) == "" {
		c.fail("web.protect_reads", "needs a token to ask for; set web.token or WEB_TOKEN")
	}
	switch {
	case strings.Contains(w.TLS.Cert+w.TLS.Key, "-----BEGIN"):
		c.fail("web.tls", "want the paths of the certificate and the key, not their contents")
	case (w.TLS.Cert == "") != (w.TLS.Key == ""):
		c.fail("web.tls", "want both cert and key, or neither")
	}
}
