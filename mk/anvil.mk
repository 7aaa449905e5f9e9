.PHONY: anvil-install

anvil-install: e2e/anvil/node_modules/.package-lock.json ## Install the pinned anvil, solc and Uniswap V2 for the wallet tests

e2e/anvil/node_modules/.package-lock.json: e2e/anvil/package-lock.json
	@command -v npm >/dev/null || { echo "The anvil tests need Node.js 20 or later, with npm." >&2; exit 1; }
	cd e2e/anvil && npm ci

# Without npm the anvil tests skip.
test: $(if $(shell command -v npm),anvil-install)
