package config

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Sink is a place that messages are delivered to.
type Sink struct {
	// Consumer has the keys that a sink shares with an entry of wallets.consumers.
	Consumer `yaml:",inline"`
	Type     string `yaml:"type"`    // Default: from the URL, or kafka where there are only Brokers.
	Tables   Names  `yaml:"tables"`  // Empty: all.
	Wallets  bool   `yaml:"wallets"` // It gets the wallets' messages.
	Start    string `yaml:"start"`   // Where a new sink begins: StartAll or StartNow.

	Brokers         []string `yaml:"brokers"` // host:port
	Topic           string   `yaml:"topic"`   // In NATS, the first part of each subject.
	User            string   `yaml:"user"`
	Password        string   `yaml:"password" secret:"value"`
	Token           string   `yaml:"token" secret:"value"`
	CredentialsFile string   `yaml:"credentials_file"`
	SASL            string   `yaml:"sasl"`

	TLS      bool   `yaml:"tls"` // Set by any of the files.
	CAFile   string `yaml:"ca_file"`
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
}

// The types of sinks, where one starts, and Kafka's ways to log in.
const (
	SinkHTTP  = "http"
	SinkNATS  = "nats"
	SinkKafka = "kafka"

	StartAll = "all"
	StartNow = "now"

	SASLPlain    = "plain"
	SASLScram256 = "scram-sha-256"
	SASLScram512 = "scram-sha-512"
)

// MaxSinks is the most sinks in a config.
const MaxSinks = 50

// TakesTables reports whether the sink gets any table's changes.
func (s Sink) TakesTables() bool { return len(s.Tables) != 1 || s.Tables[0] != "none" }

// Secrets lists the sink's secrets; see Config.Secrets.
func (s Sink) Secrets() []string { return (&Config{Sinks: []Sink{s}}).Secrets() }

// Sinks returns the sinks that get the wallets' messages. Each of Consumers is one.
func (w *Wallets) Sinks() []Sink { return append(w.consumerSinks(), w.listed...) }

// AllSinks returns the entries of sinks and of wallets.consumers.
func (cfg *Config) AllSinks() []Sink { return slices.Concat(cfg.Sinks, cfg.Wallets.consumerSinks()) }

func (w *Wallets) consumerSinks() (sinks []Sink) {
	for _, consumer := range w.Consumers {
		sinks = append(sinks, Sink{Consumer: consumer, Type: SinkHTTP, Tables: Names{"none"}, Wallets: true})
	}
	return sinks
}

func (cfg *Config) validateSinks(c *checker) {
	if len(cfg.Sinks) > MaxSinks {
		c.fail("sinks", "lists %d sinks; at most %d are accepted", len(cfg.Sinks), MaxSinks)
		return
	}
	taken := map[string]bool{}
	for _, consumer := range cfg.Wallets.Consumers {
		taken[consumer.Name] = true
	}
	for i := range cfg.Sinks {
		s, key := &cfg.Sinks[i], fmt.Sprintf("sinks[%d]", i)
		s.validate(c, key)
		if taken[s.Name] {
			c.fail(key+".name", "%q is taken; each sink and consumer needs a name of its own", s.Name)
		}
		taken[s.Name] = true
		if s.Wallets {
			cfg.Wallets.listed = append(cfg.Wallets.listed, *s)
		}
	}
}

func (s *Sink) validate(c *checker, key string) {
	s.validateDelivery(c, key)
	s.validateContents(c, key)
	s.URL = strings.TrimSpace(s.URL)
	s.Type = strings.ToLower(strings.TrimSpace(s.Type))
	orDefault(&s.Type, s.impliedType())
	switch s.Type {
	case SinkHTTP:
		s.validateEndpoint(c, key)
		s.refuseKeys(c, key, "brokers", "topic", "user", "password", "token", "credentials_file", "sasl", "tls")
	case SinkNATS:
		s.validateBrokers(c, key)
		s.validateNATS(c, key)
		s.refuseKeys(c, key, "secret", "headers", "sasl")
	case SinkKafka:
		s.validateBrokers(c, key)
		s.validateKafka(c, key)
		s.refuseKeys(c, key, "url", "secret", "headers", "token", "credentials_file")
	default:
		c.oneOf(key+".type", s.Type, SinkHTTP, SinkNATS, SinkKafka)
	}
	if (s.CertFile == "") != (s.KeyFile == "") {
		c.fail(key, "cert_file and key_file go together; give both")
	}
	s.TLS = s.TLS || s.CAFile != "" || s.CertFile != ""
}

func (s *Sink) impliedType() string {
	scheme, _, _ := strings.Cut(strings.ToLower(s.URL), "://")
	switch {
	case scheme == "nats" || scheme == "tls":
		return SinkNATS
	case scheme == "kafka" || s.URL == "" && len(s.Brokers) > 0:
		return SinkKafka
	}
	return SinkHTTP
}

func (s *Sink) validateContents(c *checker, key string) {
	for i, name := range s.Tables {
		s.Tables[i] = strings.ToLower(strings.TrimSpace(name))
	}
	switch {
	case s.Tables != nil && len(s.Tables) == 0:
		c.fail(key+".tables", "is empty, which could mean either; write all or none")
	case slices.Contains(s.Tables, "all"):
		s.Tables = nil
	case !s.TakesTables() && !s.Wallets:
		c.fail(key+".tables", "is none, so the sink would get nothing; name some tables, or set wallets: true")
	}
	s.Start = strings.ToLower(s.Start)
	orDefault(&s.Start, StartAll)
	c.oneOf(key+".start", s.Start, StartAll, StartNow)
}

// refuseKeys fails the keys that would have no effect on a sink of this type.
func (s *Sink) refuseKeys(c *checker, key string, names ...string) {
	for _, name := range names {
		if c.given(key + "." + name) {
			c.fail(key+"."+name, "is not for a sink of type %s; remove it, or correct the type", s.Type)
		}
	}
}

var topicName = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$`)

func (s *Sink) validateBrokers(c *checker, key string) {
	orDefault(&s.Topic, "basalt")
	if !topicName.MatchString(s.Topic) || len(s.Topic) > 200 {
		c.fail(key+".topic", "got %.60q; want up to 200 letters, digits, - and _, with dots between the parts", s.Topic)
	}
	s.Brokers = splitList(strings.Join(s.Brokers, ","))
	for _, broker := range s.Brokers {
		host, port, err := net.SplitHostPort(broker)
		if err == nil {
			_, err = strconv.ParseUint(port, 10, 16)
		}
		if err != nil || host == "" || strings.ContainsAny(host, "/@ ") {
			c.fail(key+".brokers", "want a list of host:port, such as [broker1:9092, broker2:9092]")
		}
	}
	if (s.User == "") != (s.Password == "") {
		c.fail(key, "user and password go together; give both")
	}
}

func (s *Sink) validateNATS(c *checker, key string) {
	if s.URL == "" && len(s.Brokers) > 0 {
		return
	}
	u, err := url.Parse(s.URL)
	if err != nil || u.Scheme != "nats" && u.Scheme != "tls" || u.Hostname() == "" || strings.Contains(s.URL, ",") {
		c.fail(key+".url", "want one URL such as nats://localhost:4222 or tls://host:4222; further servers go in brokers")
	}
}

func (s *Sink) validateKafka(c *checker, key string) {
	if len(s.Brokers) == 0 {
		c.fail(key+".brokers", "is missing; want a list of host:port, such as [localhost:9092]")
	}
	s.SASL = strings.ToLower(s.SASL)
	switch {
	case s.User != "":
		c.oneOf(key+".sasl", s.SASL, SASLPlain, SASLScram256, SASLScram512)
	case s.SASL != "":
		c.fail(key+".sasl", "needs user and password")
	}
}
