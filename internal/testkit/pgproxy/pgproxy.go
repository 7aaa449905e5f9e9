// Package pgproxy stands between a client and PostgreSQL and breaks the wire at seeded moments.
package pgproxy

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Fault is what happens to something that the client sends.
type Fault int

// Each ends the client's connection without a reply.
const (
	none       Fault = iota
	Cut              // any message: it never arrives
	LostReply        // a COMMIT: it succeeds, but the client is not told
	LateCommit       // a COMMIT: it arrives after the client has had time to try again
)

// Odds say how often faults strike.
type Odds struct {
	Cut    float64 // of each write by the client
	Commit float64 // of each COMMIT, to meet one of the three faults
	Limit  int     // faults in all
}

// Proxy listens on loopback. It passes everything on until [Proxy.Arm].
type Proxy struct {
	URL string // the database, through the proxy

	listener         net.Listener
	network, address string

	mu     sync.Mutex
	dice   *rand.Rand
	odds   Odds
	struck map[Fault]int
}

// Start opens a proxy to the database at databaseURL, which must not need TLS.
func Start(databaseURL string, seed uint64) (*Proxy, error) {
	config, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	through := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password),
		Host: listener.Addr().String(), Path: config.Database, RawQuery: "sslmode=disable",
	}
	p := &Proxy{URL: through.String(), listener: listener, dice: rand.New(rand.NewPCG(seed, 0)), struck: map[Fault]int{}}
	p.network, p.address = pgconn.NetworkAddress(config.Host, config.Port)
	go p.accept()
	return p, nil
}

// Arm sets the odds from now on.
func (p *Proxy) Arm(odds Odds) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.odds = odds
}

// Struck counts the faults of one kind so far.
func (p *Proxy) Struck(fault Fault) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.struck[fault]
}

// Close refuses new connections. Open ones end with their clients.
func (p *Proxy) Close() { _ = p.listener.Close() }

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		go p.relay(client)
	}
}

func (p *Proxy) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial(p.network, p.address)
	if err != nil {
		return
	}
	defer server.Close()
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		defer client.Close()
		_, _ = io.Copy(client, server) // ends at the first reply to a client that has been cut off
	}()

	buffer := make([]byte, 64<<10)
	for {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		fault := p.draw(buffer[:n])
		if fault != none {
			_ = client.Close()
		}
		switch fault {
		case Cut:
			return
		case LateCommit:
			time.Sleep(300 * time.Millisecond)
		}
		if _, err := server.Write(buffer[:n]); err != nil || fault != none {
			<-answered
			return
		}
	}
}

// commit is the whole message with which pgx commits.
var commit = []byte("Q\x00\x00\x00\x0bcommit\x00")

func (p *Proxy) draw(sent []byte) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	fault := none
	switch {
	case p.odds.Limit == 0:
	case bytes.Equal(sent, commit) && p.dice.Float64() < p.odds.Commit:
		fault = []Fault{Cut, LostReply, LostReply, LateCommit}[p.dice.IntN(4)]
	case p.dice.Float64() < p.odds.Cut:
		fault = Cut
	}
	if fault != none {
		p.odds.Limit--
		p.struck[fault]++
	}
	return fault
}
