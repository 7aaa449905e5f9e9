package web

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// pipes is a listener in memory, so that its deadlines follow a fake clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	conn, open := <-p
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (p pipes) Close() error {
	close(p)
	return nil
}

func (pipes) Addr() net.Addr { return &net.TCPAddr{} }

func TestASlowClientIsCutOffWhenTheManualSays(t *testing.T) {
	for sent, want := range map[string]time.Duration{
		"POST /read HTTP/1.1\r\nHost: a\r\n":                           10 * time.Second,
		"POST /read HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{": 30 * time.Second,
		"POST /write HTTP/1.1\r\nHost: a\r\n\r\n":                      90 * time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newServer(Options{})
			cutOff := make(chan struct{}, 2)
			s.Handle("/read", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body) }))
			s.Handle("/write", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = w.Write(make([]byte, 1<<20))
				cutOff <- struct{}{}
			}))
			var serving sync.WaitGroup
			defer serving.Wait() // The fake clock stops with this function, and a shutdown needs it.
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			listener := make(pipes)
			serving.Go(func() { _ = s.Serve(ctx, listener) })
			client, server := net.Pipe()
			defer client.Close()
			listener <- server

			began := time.Now()
			_, _ = io.WriteString(client, sent)
			go func() {
				_, _ = client.Read(make([]byte, 1))
				if want < 90*time.Second { // an answer or the end, while the request is not whole
					cutOff <- struct{}{}
				}
			}()
			<-cutOff
			if took := time.Since(began); took != want {
				t.Errorf("%q was cut off after %v, want %v", sent, took, want)
			}
		})
	}
}
