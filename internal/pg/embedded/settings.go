package embedded

import (
	"fmt"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const settingsFile = "basalt.conf"

// commonSettings spread checkpoints out, which is what bulk COPY needs. fsync and
// full-page writes stay on. The socket's folder is relative to the data folder,
// so the length of the path does not matter to the server.
const commonSettings = `# Basalt rewrites this file at each start. Override it with ALTER SYSTEM.
listen_addresses = ''
port = 5432
unix_socket_directories = '..'
unix_socket_permissions = 0700
max_connections = 300
max_wal_size = 4GB
checkpoint_timeout = 15min
random_page_cost = 1.1
jit = off
log_checkpoints = off
`

const throwawaySettings = `fsync = off
full_page_writes = off
wal_init_zero = off
max_wal_size = 1GB
shared_buffers = 128MB
wal_buffers = 16MB
`

// memory returns the bytes that the cgroup or else the machine allows, or 0 if neither says.
func memory() uint64 {
	limit, _ := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	return limit
}

func settings(p plan, memory uint64) string {
	var s strings.Builder
	s.WriteString(commonSettings)
	if p.Throwaway {
		s.WriteString(throwawaySettings)
	} else {
		// Basalt lives in the same memory, so the server takes half of its usual quarter.
		buffers := min(max(memory>>20/8, 32), 2048)
		fmt.Fprintf(&s, "shared_buffers = %dMB\nwal_buffers = %dMB\nmaintenance_work_mem = %dMB\n", buffers, min(buffers/8, 64), buffers/4)
	}
	for _, line := range p.Settings {
		s.WriteString(line + "\n")
	}
	return s.String()
}
