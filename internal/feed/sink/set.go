package sink

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/config"
)

// Set is a process's sinks. The zero value has none. It is safe for concurrent use.
type Set struct {
	mu    sync.Mutex
	sinks []*Sink
}

// Configure replaces the sinks. One whose settings are the same stays as it is, connection and all.
// After an error, which is a *config.Error, nothing has changed.
func (s *Set) Configure(list []config.Sink) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var next []*Sink
	for _, cfg := range list {
		same := slices.IndexFunc(s.sinks, func(old *Sink) bool { return reflect.DeepEqual(old.Sink, cfg) })
		if same >= 0 {
			next = append(next, s.sinks[same])
			continue
		}
		opened, err := Open(cfg)
		if err != nil {
			closeExcept(next, s.sinks)
			return &config.Error{Problems: []string{fmt.Sprintf("sink %s: %v", cfg.Name, err)}}
		}
		next = append(next, opened)
	}
	closeExcept(s.sinks, next)
	s.sinks = next
	return nil
}

func closeExcept(sinks, kept []*Sink) {
	for _, sink := range sinks {
		if !slices.Contains(kept, sink) {
			sink.Close()
		}
	}
}

// Close closes every sink.
func (s *Set) Close() { _ = s.Configure(nil) }

// List returns the sinks, in the config's order. The caller must not change it.
func (s *Set) List() []*Sink {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sinks
}

// Find returns the sink with a name, or nil.
func (s *Set) Find(name string) *Sink {
	for _, sink := range s.List() {
		if sink.Name == name {
			return sink
		}
	}
	return nil
}
