.PHONY: graphql graphql-install

graphql: build graphql-install ## Serve GraphQL on 127.0.0.1:5000 over the database in use (ARGS='-config F' chooses it)
	bin/basalt sql $(ARGS) -run node deploy/graphql/server.js

graphql-install: deploy/graphql/node_modules/.package-lock.json ## Install the pinned PostGraphile

deploy/graphql/node_modules/.package-lock.json: deploy/graphql/package-lock.json
	@command -v npm >/dev/null || { echo "GraphQL needs Node.js 20 or later, with npm." >&2; exit 1; }
	cd deploy/graphql && npm ci

# Without npm the GraphQL tests skip.
test: $(if $(shell command -v npm),graphql-install)
