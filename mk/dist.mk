PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
HOST_PLATFORM = $(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH)

# Not in .tools: under root the server runs as another user, who must be able to reach it.
PG18 ?= $(if $(filter 0,$(shell id -u)),/opt,$(HOME)/.cache)/basalt-postgres-18
DEBIAN ?= $(HOME)/.cache/basalt-debian
FUZZTIME ?= 20s

.PHONY: dist check-install check-units check-deploy test-pg18 fuzz

dist: ## Build archives, .deb packages and checksums into dist/ (on Debian or Ubuntu)
	mk/dist.sh '$(VERSION)' $(PLATFORMS)

check-install: postgres ## Install from the archive, the .deb and a clone, and use each (as root: installs and purges the package)
	mk/dist.sh '$(VERSION)' $(HOST_PLATFORM)
	BASALT_DIST=$(CURDIR)/dist go -C e2e test -count=1 -v ./install

check-units: ## Run the systemd units in a Debian container (as root, with systemd-nspawn and debootstrap)
	mk/dist.sh '$(VERSION)' $(HOST_PLATFORM)
	CGO_ENABLED=0 go -C e2e test -c -o $(CURDIR)/bin/units.test ./install
	mk/check-units.sh $(DEBIAN) dist/*.deb bin/units.test

check-deploy: export PATH := $(TOOLS)/deploy/bin:$(PATH)
check-deploy: $(TOOLS)/deploy ## Check the workflows, compose files and shell scripts (needs micromamba)
	actionlint
	shellcheck .ci/run mk/*.sh deploy/debian/p* -s bash deploy/completions/basalt.bash
	DB_PASSWORD=x docker-compose -f deploy/docker-compose.yml config -q
	DB_HOST=db docker-compose -f deploy/docker-compose.prod.yml config -q

test-pg18: $(PG18) ## Run every test on PostgreSQL 18 (needs micromamba)
	BASALT_TEST_DATABASE_URL= BASALT_PG_BIN=$(PG18)/bin $(MAKE) test

fuzz: ## Run each fuzz test for FUZZTIME
	git grep -oE '^func Fuzz\w+' -- '*_test.go' ':!e2e' | while IFS=': ' read -r file _ name; do \
		go test "./$$(dirname $$file)" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 0s </dev/null; \
	done

$(TOOLS)/deploy:
	micromamba create -qy -p $@ -c conda-forge actionlint docker-compose shellcheck

$(PG18):
	micromamba create -qy -p $@ -c conda-forge postgresql=18
