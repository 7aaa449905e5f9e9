# `make help` lists every target that has a "##" comment, here and in mk/.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

# One set of flags for builds, tests and the linter, so that each package compiles once.
export GOFLAGS += -trimpath

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LDFLAGS = -X main.version=$(VERSION)
MODULES := $(dir $(wildcard go.mod */go.mod))
TOOLS := $(CURDIR)/.tools
GOLANGCI_LINT ?= $(TOOLS)/golangci-lint/bin/golangci-lint
GOLANGCI_LINT_VERSION := 2.12.2
# The linter caches findings under the paths of the checkout that first met the code.
# In any other checkout, exclusions by path would miss them, so each has its own cache.
export GOLANGCI_LINT_CACHE := $(TOOLS)/golangci-lint-cache
TESTFLAGS ?=
# The seed of the property tests. With RAPID_SEED=0 each run draws its own.
export RAPID_SEED ?= 1

# Prefix for a command whose tests should share one throwaway PostgreSQL.
WITH_PG := go run $(CURDIR)/tools/withpg

.PHONY: help build demo test test-unit test-race lint vet fmt postgres clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/basalt
	go build -ldflags '$(LDFLAGS)' -o bin/basalt ./cmd/basalt

demo: build postgres ## Open the UI on simulated nodes and a throwaway database
	bin/basalt demo

test: postgres ## Run every test, end-to-end ones included (TESTFLAGS='-run X -v' narrows)
	$(WITH_PG) bash -c 'failed=0; for module in $(MODULES); do go -C $$module test -count=1 $(TESTFLAGS) ./... || failed=1; done; exit $$failed'

test-unit: postgres ## Run the tests outside e2e/
	$(WITH_PG) go test $(TESTFLAGS) ./...

# By default the detector sleeps for a second at the end of each package. With -short,
# a few tests of sheer size are left to `make test`.
test-race: postgres ## Run the tests outside e2e/, and one fault simulation, under the race detector
	RAPID_CHECKS=10 GORACE=atexit_sleep_ms=50 $(WITH_PG) go test -race -short -count=1 $(TESTFLAGS) ./...
	BASALT_RACE=1 $(WITH_PG) go -C e2e test -count=1 ./indexing -run 'TestSimulation/seed=0001'

lint: $(GOLANGCI_LINT) ## Run golangci-lint on all code, tests included
	failed=0; for module in $(MODULES); do (cd $$module && $(GOLANGCI_LINT) run ./...) || failed=1; done; exit $$failed

vet: ## Run go vet and go build on the source (lint vets e2e/ too)
	go vet ./...
	go build ./...

fmt: $(GOLANGCI_LINT) ## Format all code
	$(GOLANGCI_LINT) fmt

postgres: ## Install PostgreSQL if this machine has none (apt, Homebrew or micromamba)
	@go run ./tools/pginstalled || mk/install-postgres.sh

clean: ## Remove what was built
	rm -rf bin dist

# conda-forge's build saves minutes of compiling.
$(TOOLS)/golangci-lint/bin/golangci-lint:
	if command -v micromamba >/dev/null; then \
		micromamba create -qy -p $(TOOLS)/golangci-lint -c conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION); \
	else \
		GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION); \
	fi

-include $(sort $(wildcard mk/*.mk))
