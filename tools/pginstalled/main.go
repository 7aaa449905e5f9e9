// Installed exits 0 if Basalt would find a PostgreSQL to run, so that make looks where Basalt looks.
package main

import (
	"fmt"
	"os"

	"github.com/basalt-indexer/basalt/internal/pg/embedded"
)

func main() {
	if err := embedded.Installed(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
