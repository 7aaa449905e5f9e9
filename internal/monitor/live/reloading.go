package live

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// reloadGrace is how long new settings may take before the process counts as starting, and so is
// not ready. A drain takes up to a third of it.
const reloadGrace = 30 * time.Second

// BeginReload is SetState(monitor.Starting, reason) for a process that keeps its standing meanwhile.
// One that is starting already gains no time by it, and one that is to stop goes on draining.
func (m *Monitor) BeginReload(reason string) {
	atWork := m.status().State != monitor.Starting
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopping {
		m.state, m.reason = monitor.Draining, ""
		return
	}
	m.state, m.reason = monitor.Starting, reason
	if atWork {
		m.reloadDue = time.Now().Add(min(reloadGrace, m.limits.Stall))
	}
}

// AbandonReload says that the process is to stop, so that no reload keeps it ready from now on.
func (m *Monitor) AbandonReload() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopping = true
	m.reloadDue = time.Time{}
}
