version: "2"

run:
  timeout: 10m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - godox
    - makezero
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling] # Close, Flush, Remove and printing.
    paths: [node_modules]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The defaults, less the matters of taste (QF) and error texts that begin with a name (ST1005).
      checks: [all, -QF*, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]
    # Dependencies run one way; docs/architecture.md has the table.
    depguard:
      rules:
        # The UI is fed by the monitor alone.
        ui:
          files: ["${config-path}/ui/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/monitor$
            - github.com/basalt-indexer/basalt/internal/span$
            - github.com/basalt-indexer/basalt/internal/text$
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: the UI knows only the monitor's types and pure helpers }
            - { pkg: github.com/jackc, desc: the UI reads through the monitor }
        # Its types travel to the UI and over HTTP.
        monitor:
          files: ["**/internal/monitor/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/span$
            - github.com/basalt-indexer/basalt/internal/text$
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: the monitor's types are plain data }
        # A simulator that shared code with Basalt would share its faults.
        sim:
          files: ["**/internal/sim/**", "!**/internal/sim/simtest/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/sim
            - github.com/basalt-indexer/basalt/internal/span$
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: a simulator must not know the code under test }
        terminal:
          files: ["**/internal/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/ui, desc: nothing below cmd knows how it is drawn }
            - { pkg: github.com/charmbracelet/bubbletea, desc: only ui draws }
            - { pkg: github.com/charmbracelet/lipgloss, desc: only ui draws }
        pure:
          files: ["**/internal/span/**", "**/internal/wallet/ledger/**", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net, desc: this package does no I/O }
            - { pkg: log, desc: this package does no I/O }
            - { pkg: database/sql, desc: this package does no I/O }
            - { pkg: github.com/jackc, desc: this package does no I/O }
            - { pkg: github.com/basalt-indexer/basalt/internal/store, desc: this package does no I/O }
            - { pkg: github.com/basalt-indexer/basalt/internal/fleet, desc: this package does no I/O }
        fleet:
          files: ["**/internal/fleet/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/cosmos, desc: the fleet knows no protocol }
            - { pkg: github.com/basalt-indexer/basalt/internal/wallet, desc: the fleet knows no protocol }
            - { pkg: github.com/basalt-indexer/basalt/internal/snapshot, desc: the fleet knows no protocol }
            - { pkg: github.com/basalt-indexer/basalt/internal/events, desc: the fleet knows no protocol }
        cosmos:
          files: ["**/internal/cosmos/**", "!$test"]
          deny:
            - { pkg: github.com/jackc, desc: reading a chain needs no database }
            - { pkg: github.com/basalt-indexer/basalt/internal/store, desc: reading a chain needs no database }
        events:
          files: ["**/internal/events/**", "!$test"]
          deny:
            - { pkg: net/http, desc: handlers fetch nothing }
            - { pkg: github.com/basalt-indexer/basalt/internal/fleet, desc: handlers fetch nothing }
        # Handlers are registered in app.
        pipeline:
          files: ["**/internal/pipeline/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/events$
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/events, desc: the pipeline knows the handler seam and no one event }
        store:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/cosmos, desc: the store knows no chain }
            - { pkg: github.com/basalt-indexer/basalt/internal/fleet, desc: the store knows no chain }
            - { pkg: github.com/basalt-indexer/basalt/internal/wallet, desc: the store knows no chain }
            - { pkg: github.com/basalt-indexer/basalt/internal/events, desc: the store knows no chain }
        snapshot:
          files: ["**/internal/snapshot/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/pipeline, desc: snapshotters run on their own calendar }
