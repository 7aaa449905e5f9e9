version: "2"

run:
  timeout: 20m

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
    - forbidigo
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
    rules:
      # The simulator's checker must not share code with what it checks.
      - { linters: [forbidigo], path: '(_test\.go$|^internal/(pg|sim|testkit)/|^e2e/)' }
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The defaults, less the matters of taste (QF) and error texts that begin with a name (ST1005).
      checks: [all, -QF*, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: '^(pgx|pgxpool|sql)\.(\w+\.)?Begin(Tx)?(Func)?$'
          msg: begin with pg.DB.Transact, which names the isolation level, or with pg.Savepoint
    # Dependencies run one way; docs/architecture.md has the table. An entry matches by prefix, or
    # exactly if it ends in $, and an allow wins over a shorter deny.
    depguard:
      rules:
        screens:
          files: ["${config-path}/ui/**", "${config-path}/internal/web/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/monitor$
            - github.com/basalt-indexer/basalt/internal/monitor/remote$
            - github.com/basalt-indexer/basalt/internal/ops$
            - github.com/basalt-indexer/basalt/internal/pure/
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: the console and the web server know only the monitor and the commands }
            - { pkg: github.com/jackc, desc: read through the monitor }
        drawing:
          files: ["${config-path}/internal/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/ui, desc: nothing below cmd knows how it is drawn }
            - { pkg: github.com/charmbracelet/bubbletea, desc: only ui draws }
            - { pkg: github.com/charmbracelet/lipgloss, desc: only ui draws }
        wiring:
          files:
            - "${config-path}/internal/**"
            - "!${config-path}/internal/app/**"
            - "!${config-path}/internal/ops/**"
            - "!${config-path}/internal/web/**"
            - "!${config-path}/internal/testkit/**"
            - "!$test"
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/app, desc: the parts do not know what wires or serves them }
            - { pkg: github.com/basalt-indexer/basalt/internal/ops, desc: the parts do not know what wires or serves them }
            - { pkg: github.com/basalt-indexer/basalt/internal/web, desc: the parts do not know what wires or serves them }
        lava:
          files: ["${config-path}/internal/lava/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/wallet, desc: Lava's parts know no wallets }
        blocks:
          files: ["${config-path}/internal/blocks/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/lava, desc: blocks serve any chain; plug Lava in from app }
            - { pkg: github.com/basalt-indexer/basalt/internal/wallet, desc: either workload runs without the other }
        wallet:
          files: ["${config-path}/internal/wallet/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/blocks, desc: either workload runs without the other }
            - { pkg: github.com/basalt-indexer/basalt/internal/lava, desc: either workload runs without the other }
        above-the-shared-parts:
          files:
            - "${config-path}/internal/aggregate/**"
            - "${config-path}/internal/alert/**"
            - "${config-path}/internal/export/**"
            - "${config-path}/internal/feed/**"
            - "${config-path}/internal/monitor/**"
            - "${config-path}/internal/readable/**"
            - "${config-path}/internal/roster/**"
            - "!$test"
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/blocks, desc: this serves every workload and knows none }
            - { pkg: github.com/basalt-indexer/basalt/internal/lava, desc: this serves every workload and knows none }
            - { pkg: github.com/basalt-indexer/basalt/internal/wallet, desc: this serves every workload and knows none }
        shared-parts:
          files:
            - "${config-path}/internal/{coingecko,config,fleet,jobs,logs,pg,timeline}/**"
            - "!${config-path}/internal/config/wallets*.go"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/config$
            - github.com/basalt-indexer/basalt/internal/fleet$
            - github.com/basalt-indexer/basalt/internal/logs$
            - github.com/basalt-indexer/basalt/internal/pg
            - github.com/basalt-indexer/basalt/internal/pure/
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: a shared part knows no workload and nothing else above it }
        # Chain names and addresses are checked as they are loaded, by value types that import nothing.
        wallet-settings:
          files: ["${config-path}/internal/config/wallets*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/pure/
            - github.com/basalt-indexer/basalt/internal/wallet$
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: settings know only the value types of wallets }
        pure:
          files: ["${config-path}/internal/pure/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/pure/
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: a pure helper uses only other pure helpers }
        no-io:
          files: ["${config-path}/internal/pure/**", "${config-path}/internal/wallet/ledger/**", "!$test"]
          list-mode: lax
          allow:
            - net/url$
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net, desc: this package does no I/O }
            - { pkg: log, desc: this package does no I/O }
            - { pkg: syscall, desc: this package does no I/O }
            - { pkg: io/fs, desc: this package does no I/O }
            - { pkg: database/sql, desc: this package does no I/O }
            - { pkg: github.com/jackc, desc: this package does no I/O }
            - { pkg: github.com/basalt-indexer/basalt/internal/pg, desc: this package does no I/O }
            - { pkg: github.com/basalt-indexer/basalt/internal/fleet, desc: this package does no I/O }
            - { pkg: github.com/basalt-indexer/basalt/internal/jobs, desc: this package does no I/O }
        # They travel to the console and over HTTP.
        monitor-types:
          files: ["${config-path}/internal/monitor/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/pure/
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: the monitor's types are plain data }
        block-sources:
          files: ["${config-path}/internal/blocks/cosmos/**", "${config-path}/internal/blocks/source/**", "!$test"]
          deny:
            - { pkg: github.com/jackc, desc: reading a chain needs no database }
            - { pkg: database/sql, desc: reading a chain needs no database }
            - { pkg: github.com/basalt-indexer/basalt/internal/pg, desc: reading a chain needs no database }
            - { pkg: github.com/basalt-indexer/basalt/internal/blocks/commit, desc: reading a chain needs no database }
            - { pkg: github.com/basalt-indexer/basalt/internal/blocks/coverage, desc: reading a chain needs no database }
            - { pkg: github.com/basalt-indexer/basalt/internal/blocks/dictionary, desc: reading a chain needs no database }
        handlers:
          files:
            - "${config-path}/internal/blocks/events/**"
            - "${config-path}/internal/blocks/declared/**"
            - "${config-path}/internal/lava/relaypayment/**"
            - "!$test"
          deny:
            - { pkg: net/http, desc: handlers fetch nothing }
            - { pkg: github.com/basalt-indexer/basalt/internal/fleet, desc: handlers fetch nothing }
        pipeline:
          files: ["${config-path}/internal/blocks/pipeline/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/blocks/declared, desc: the pipeline knows the handler seam and no one handler }
        snapshots:
          files: ["${config-path}/internal/lava/snapshot/**", "!$test"]
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal/blocks/pipeline, desc: snapshotters run on their own calendar }
        # A simulator that shared code with Basalt would share its faults.
        simulators:
          files: ["${config-path}/internal/sim/**", "!${config-path}/internal/sim/demo/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/pure/span$
            - github.com/basalt-indexer/basalt/internal/sim
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: a simulator must not know the code under test }
        # It writes a config, starts a database and watches the monitor, as a user would.
        demo:
          files: ["${config-path}/internal/sim/demo/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/basalt-indexer/basalt/internal/config$
            - github.com/basalt-indexer/basalt/internal/monitor$
            - github.com/basalt-indexer/basalt/internal/pg/embedded$
            - github.com/basalt-indexer/basalt/internal/pure/
            - github.com/basalt-indexer/basalt/internal/sim
          deny:
            - { pkg: github.com/basalt-indexer/basalt/internal, desc: the demo stays outside what it shows }
        binary:
          files:
            - "${config-path}/aggregates/**"
            - "${config-path}/cmd/**"
            - "${config-path}/internal/**"
            - "${config-path}/ui/**"
            - "!${config-path}/internal/testkit/**"
            - "!$test"
          deny:
            - { pkg: testing, desc: test rigs are not linked into the binary }
            - { pkg: github.com/basalt-indexer/basalt/internal/testkit, desc: test rigs are not linked into the binary }
            - { pkg: github.com/basalt-indexer/basalt/tools, desc: test rigs are not linked into the binary }
            - { pkg: github.com/basalt-indexer/basalt/e2e, desc: test rigs are not linked into the binary }
        no-chain-sdk:
          files: ["${config-path}/**", "!${config-path}/e2e/**"]
          deny:
            - { pkg: github.com/cometbft, desc: Basalt reads the wire itself; only e2e may link a node }
            - { pkg: github.com/tendermint, desc: Basalt reads the wire itself; only e2e may link a node }
            - { pkg: github.com/cosmos, desc: Basalt reads the wire itself; only e2e may link a node }
            - { pkg: cosmossdk.io, desc: Basalt reads the wire itself; only e2e may link a node }
            - { pkg: github.com/lavanet, desc: Basalt reads the wire itself; only e2e may link a node }
