.PHONY: duckdb-install

DUCKDB_VERSION := 1.5.1

duckdb-install: $(TOOLS)/duckdb/bin/duckdb ## Install DuckDB, which reads the exports in their tests

$(TOOLS)/duckdb/bin/duckdb:
	@if command -v micromamba >/dev/null; then \
		micromamba create -qy -p $(TOOLS)/duckdb -c conda-forge duckdb-cli=$(DUCKDB_VERSION); \
	else \
		echo "Without micromamba, the tests that read Parquet need duckdb on PATH, and skip otherwise." >&2; \
	fi

test: duckdb-install
