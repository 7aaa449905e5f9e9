package config

import (
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Database says where the tables live.
type Database struct {
	URL      string `yaml:"url" env:"DATABASE_URL" secret:"dsn"` // Connect with ConnURL, not with this.
	Host     string `yaml:"host" env:"DB_HOST"`
	Port     int    `yaml:"port" env:"DB_PORT"`
	User     string `yaml:"user" env:"DB_USER"`
	Password string `yaml:"password" env:"DB_PASSWORD" secret:"value"`
	Name     string `yaml:"database" env:"DB_DATABASE"`
	Schema   string `yaml:"schema" env:"DB_SCHEMA"`
	PoolSize int    `yaml:"pool_size" env:"DB_POOL_SIZE"`
	SSLMode  string `yaml:"ssl_mode" env:"DB_SSLMODE"`

	SilenceTimeout time.Duration `yaml:"silence_timeout" env:"DB_SILENCE_TIMEOUT"`

	// Given is true if any database key or variable was set. Otherwise Basalt
	// runs its private server in SharedDir, and ConnURL does not apply.
	Given bool `yaml:"-"`
}

const (
	maxPoolSize   = 1000
	maxIdentifier = 63 // PostgreSQL cuts longer names without an error.
)

// serverKeys are the keys that name a server, so whoever sets one does not mean the private server.
var serverKeys = []string{"database.url", "database.host", "database.port", "database.user", "database.password", "database.database", "database.ssl_mode"}

// ConnURL returns the URL to connect to, password included.
func (d *Database) ConnURL() string {
	if d.URL != "" {
		return d.URL
	}
	u := url.URL{Scheme: "postgres", User: url.User(d.User), Path: "/" + d.Name}
	if d.Password != "" {
		u.User = url.UserPassword(d.User, d.Password)
	}
	query := url.Values{"sslmode": {d.SSLMode}}
	if strings.HasPrefix(d.Host, "/") {
		query.Set("host", d.Host)
		query.Set("port", strconv.Itoa(d.Port))
	} else {
		u.Host = net.JoinHostPort(strings.Trim(d.Host, "[]"), strconv.Itoa(d.Port))
	}
	// libpq reads a plus as a plus.
	u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return u.String()
}

func (d *Database) validate(c *checker) {
	for key := range c.origins {
		d.Given = d.Given || strings.HasPrefix(key, "database.")
	}
	if c.given("database.schema") && !slices.ContainsFunc(serverKeys, c.given) {
		c.warn("database.schema", "selects the server at localhost:5432, as every database key does; "+
			"to keep a second chain in the private PostgreSQL, remove it and use -instance NAME")
	}
	def := Default().Database
	orDefault(&d.Host, def.Host)
	orDefault(&d.Schema, def.Schema)
	orDefault(&d.SSLMode, def.SSLMode)
	orDefault(&d.PoolSize, def.PoolSize)
	orDefault(&d.SilenceTimeout, def.SilenceTimeout)
	if d.SilenceTimeout < 100*time.Millisecond || d.SilenceTimeout > time.Hour {
		c.fail("database.silence_timeout", "is %v; want 100ms to 1h", d.SilenceTimeout)
	}
	between(c, "database.port", d.Port, 1, 65535)
	between(c, "database.pool_size", d.PoolSize, 1, maxPoolSize)
	c.oneOf("database.ssl_mode", d.SSLMode, "disable", "allow", "prefer", "require", "verify-ca", "verify-full")
	if len(d.Schema) > maxIdentifier {
		c.fail("database.schema", "is %d bytes long; PostgreSQL accepts %d", len(d.Schema), maxIdentifier)
	}
	if d.URL != "" {
		d.validateURL(c)
	} else if _, err := url.Parse(d.ConnURL()); err != nil || hasPort(d.Host) {
		c.fail("database.host", "want a host name, an address or a socket folder alone; a whole URL goes in database.url")
	}
}

func hasPort(host string) bool {
	_, _, err := net.SplitHostPort(host)
	return err == nil && !strings.HasPrefix(host, "/")
}

// validateURL lends the URL a separately given password, since secret stores
// inject that alone, and names the other keys that the URL overrides.
func (d *Database) validateURL(c *checker) {
	u, err := url.Parse(d.URL)
	if err != nil || (u.Scheme != "postgres" && u.Scheme != "postgresql") || u.Opaque != "" || u.Fragment != "" {
		c.fail("database.url", "want postgres://user:password@host:port/database, with any of : / ? # @ %% in the password percent-encoded")
		return
	}
	overridden := []string{"host", "port", "user", "database", "ssl_mode"}
	if _, has := u.User.Password(); has {
		overridden = append(overridden, "password")
	} else if d.Password != "" {
		u.User = url.UserPassword(u.User.Username(), d.Password)
		d.URL = u.String()
	}
	for _, key := range overridden {
		if c.given("database." + key) {
			c.warn("database."+key, "has no effect beside the database URL from %s", c.origins["database.url"])
		}
	}
}
