# The real readers of `export`. They are large, so `make test` leaves them out.

.PHONY: engines
ci: engines

ENGINES := $(abspath $(BUILD)/engines)
WITH_GO := PATH=$$PATH:$(ENGINES)/go/bin

$(ENGINES)/python/installed: tests/engines/requirements.txt | $(VENV)/requirements
	$(VENV)/bin/python $(PIP_INSTALL) --no-compile --upgrade --target $(@D) -r $<
	@touch $@

# Built in a copy, since Go adds to go.mod; and unoptimised, to save time.
$(ENGINES)/collector/collector: $(wildcard tests/engines/collector/*)
	command -v go >/dev/null || micromamba create --quiet --yes --prefix $(ENGINES)/go --channel conda-forge go-nocgo
	@mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && $(WITH_GO) go build -mod=mod -buildvcs=false -gcflags='all=-N -l' -ldflags='-s -w' \
		2>build.log || { cat build.log; exit 1; }

engines: ## Run docs/exports.md with DuckDB, ClickHouse, pprof and the OpenTelemetry Collector
engines: venv $(ENGINES)/python/installed $(ENGINES)/collector/collector
	$(HEADING)
	$(WITH_GO) COLLECTOR=$(ENGINES)/collector/collector PYTHONPATH=$(ENGINES)/python \
		$(VENV)/bin/python -m pytest tests/engines $(PYTEST_OPTIONS)
