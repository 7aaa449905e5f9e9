// Package pgproxy stands between a client and PostgreSQL and breaks the wire at seeded moments.
package pgproxy

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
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

// After each of these the connection stays open on both sides, and carries nothing for good.
const (
	Silence     Fault = iota + LateCommit + 1 // any message: it never arrives
	SilentReply                               // any message: it arrives, but no reply does
)

// Odds say how often faults strike.
type Odds struct {
	Cut     float64 // of each write by the client
	Commit  float64 // of each COMMIT, to meet one of the three faults
	Silence float64 // of each write by the client, to meet one of the two silences
	Limit   int     // faults in all
}

// Proxy listens on loopback. It passes everything on until [Proxy.Arm].
type Proxy struct {
	URL string // the database, through the proxy

	listener         net.Listener
	network, address string
	// committing counts the struck commits that the server has yet to answer.
	committing atomic.Int32

	mu     sync.Mutex
	dice   *rand.Rand
	odds   Odds
	struck map[Fault]int
	links  map[*link]bool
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
	p := &Proxy{URL: through.String(), listener: listener, dice: rand.New(rand.NewPCG(seed, 0)), struck: map[Fault]int{}, links: map[*link]bool{}}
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

// Freeze silences every open connection, like a pooler that stops forwarding. New ones are served.
func (p *Proxy) Freeze() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.silent.Store(true)
	}
}

// Close refuses new connections and ends the silent ones. The others end with their clients.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		if l.silent.Load() {
			_ = l.client.Close()
			_ = l.server.Close()
		}
	}
}

// link is one connection through the proxy.
type link struct {
	client, server net.Conn
	silent         atomic.Bool
}

// Write passes a reply on, unless the link is silent.
func (l *link) Write(reply []byte) (int, error) {
	if l.silent.Load() {
		return len(reply), nil
	}
	return l.client.Write(reply)
}

func (p *Proxy) track(l *link) (forget func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links[l] = true
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.links, l)
	}
}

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
	l := &link{client: client, server: server}
	defer p.track(l)()
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = io.Copy(l, server) // ends at the first reply to a client that has been cut off
		if !l.silent.Load() {
			_ = client.Close()
		}
	}()

	buffer := make([]byte, 64<<10)
	for {
		n, err := client.Read(buffer)
		if err != nil {
			if l.silent.Load() {
				<-answered // the server is not told that its client has left
			}
			return
		}
		if l.silent.Load() {
			continue
		}
		if p.committing.Load() > 0 && isCancel(buffer[:n]) {
			return // pgx sends one when it is cut off, which could undo a commit that is meant to succeed
		}
		fault := p.draw(buffer[:n])
		if fault == Silence || fault == SilentReply {
			l.silent.Store(true)
			if fault == SilentReply {
				_, _ = server.Write(buffer[:n])
			}
			continue
		}
		if fault == Cut {
			return
		}
		if fault != none {
			p.committing.Add(1)
			defer p.committing.Add(-1)
			_ = client.Close()
		}
		if fault == LateCommit {
			time.Sleep(300 * time.Millisecond)
		}
		if _, err := server.Write(buffer[:n]); err != nil || fault != none {
			<-answered
			return
		}
	}
}

// isCancel reports whether sent asks the server to cancel another connection's statement.
func isCancel(sent []byte) bool {
	return new(pgproto3.CancelRequest).Decode(sent[min(len(sent), 4):]) == nil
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
	case p.odds.Cut > 0 && p.dice.Float64() < p.odds.Cut:
		fault = Cut
	case p.odds.Silence > 0 && p.dice.Float64() < p.odds.Silence:
		fault = []Fault{Silence, SilentReply}[p.dice.IntN(2)]
	}
	if fault != none {
		p.odds.Limit--
		p.struck[fault]++
	}
	return fault
}
