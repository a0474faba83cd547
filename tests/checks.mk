# The Makefile's targets that check the product: tests, linters, fuzzers and benchmarks.

.PHONY: test venv unit integration matrix matrix-venvs sanitize fuzz bench lint format

# Packages come first, in a make of their own, since what is installed decides what is built.
test: ## Install what is missing, and run the cmocka and pytest suites
	@tools/install-packages build ebpf test
	$(MAKE) -j$(shell nproc) $(VENV)/requirements unit
	$(MAKE) integration

UNIT_SOURCES := $(wildcard tests/unit/test_*.c $(if $(EBPF_COMMAND),tests/unit/ebpf/test_*.c))
UNIT_SUPPORT := $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
TESTED_LIBRARIES := $(if $(EBPF_COMMAND),$(EBPF_LIBRARY)) $(LIBRARY)
TESTED_LIBS := $(if $(EBPF_COMMAND),$(EBPF_LIBS)) $(LIBRARY_LIBS)

$(BUILD)/tests/unit/%: $(BUILD)/objects/tests/unit/%.o $(UNIT_SUPPORT) $(TESTED_LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(TESTED_LIBS) -o $@

unit: $(patsubst %.c,$(BUILD)/%,$(UNIT_SOURCES)) ## Run the cmocka tests
	@set -e; for test in $^; do $$test; done

# The pytest suites run against real installs: an editable one would lose the .pth file.

VENV := $(BUILD)/venv
REINSTALL := $(PIP_INSTALL) --force-reinstall --no-deps --no-build-isolation .
PYTEST := -m pytest --numprocesses auto --dist worksteal

$(VENV)/requirements: $(wildcard tests/requirements/*.txt)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) $(addprefix -r ,$^)
	@touch $@

venv: $(VENV)/requirements ## Install this checkout and the test tools in build/venv
	$(VENV)/bin/python $(REINSTALL)

integration: venv ## Run the pytest suites; PYTEST_OPTIONS selects among them
	$(VENV)/bin/python $(PYTEST) $(PYTEST_OPTIONS)

MATRIX ?= 3.10 3.11 3.12 3.13 3.14 3.14t 3.15
PYTHONS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/importtrace/pythons
conda_package = $(if $(filter %t,$(1)),python-freethreading=$(1:t=),python=$(1))

$(PYTHONS)/%/bin/python:
	$(if $(shell command -v micromamba),,$(error the matrix needs micromamba to get Python $*))
	micromamba create --quiet --yes --prefix $(PYTHONS)/$* --channel conda-forge $(call conda_package,$*)

$(BUILD)/matrix/%/requirements: | $(PYTHONS)/%/bin/python
	$(PYTHONS)/$*/bin/python -m venv $(@D)
	$(@D)/bin/python $(PIP_INSTALL) hatchling
	@touch $@

matrix-venvs: $(MATRIX:%=$(BUILD)/matrix/%/requirements)
	set -e; for version in $(MATRIX); do $(BUILD)/matrix/$$version/bin/python $(REINSTALL); done

matrix: venv matrix-venvs ## Run the tests that depend on Python's version on each one in MATRIX
	MATRIX_VENVS="$(abspath $(MATRIX:%=$(BUILD)/matrix/%))" $(VENV)/bin/python $(PYTEST) -m matrix \
		$(PYTEST_OPTIONS)

SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZED := $(BUILD)/sanitize
SANITIZED_TESTS := $(wildcard $(patsubst %,tests/integration/test_%*.py, \
	cases recording report reading savings why doctor diff check importtime))
site_packages = $$($(1)/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')

# Python is not built with ASan, so it is preloaded; and Python leaks by design. The sanitized venv
# borrows the test tools of the ordinary one.
sanitize: $(VENV)/requirements ## Run the recorder and the commands under ASan and UBSan
	$(PYTHON) -m venv --without-pip $(SANITIZED)/venv
	echo $(call site_packages,$(VENV)) > $(call site_packages,$(SANITIZED)/venv)/tools.pth
	$(MAKE) unit BUILD=$(SANITIZED) CFLAGS='$(SANITIZERS)'
	BUILD=$(SANITIZED) CFLAGS='$(SANITIZERS)' $(SANITIZED)/venv/bin/python $(REINSTALL)
	LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0:handle_segv=0 \
		PYTHONMALLOC=malloc $(SANITIZED)/venv/bin/python $(PYTEST) -m 'not unsanitized' \
		$(SANITIZED_TESTS) $(PYTEST_OPTIONS)

FUZZ_SECONDS ?= 60
FUZZ_SOURCES := $(wildcard tests/fuzz/fuzz_*.c $(if $(EBPF_COMMAND),tests/fuzz/ebpf/fuzz_*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/fuzz/%,$(FUZZ_SOURCES))

$(BUILD)/tests/fuzz/%: $(BUILD)/objects/tests/fuzz/%.o $(TESTED_LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(TESTED_LIBS) -o $@

fuzz: ## Run each libFuzzer target for FUZZ_SECONDS from its seeds; finds go to build/fuzz
	$(MAKE) $(FUZZERS) BUILD=$(BUILD)/fuzz CC=$(CLANG) CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link'
	@set -e; for fuzzer in $(FUZZERS); do \
		name=$${fuzzer##*/fuzz_}; mkdir -p $(BUILD)/fuzz/corpus/$$name; printf '%s: ' $$name; \
		$$fuzzer -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=25 -artifact_prefix=$(BUILD)/fuzz/ \
			$(BUILD)/fuzz/corpus/$$name tests/fuzz/seeds/$$name > $$fuzzer.log 2>&1 || \
			{ tail -n 80 $$fuzzer.log; exit 1; }; \
		tail -n 1 $$fuzzer.log; \
	done

BENCH ?= recorder commands ebpf viewer savings_accuracy

bench: venv ## Measure speed and accuracy; BENCH selects among the scripts in tests/bench
	@tools/install-packages bench
	$(VENV)/bin/python $(PIP_INSTALL) -r tests/bench/requirements.txt
	@set -e; for name in $(BENCH); do PYTHONPATH=tests $(VENV)/bin/python tests/bench/$$name.py; done

C_FILES := $(shell find tracer ebpf tests -name '*.[ch]' 2>/dev/null)
# The probes' other files are included by this one.
TIDIED := $(filter-out %.h %.bpf.c,$(C_FILES)) ebpf/probes/probe.bpf.c
tidy_options = $(if $(filter %.bpf.c,$(1)),$(BPF_OPTIONS),$(C_OPTIONS) -isystem $(PYTHON_INCLUDE))

$(BUILD)/tidy/%.c: %.c .clang-tidy $(filter %.h,$(C_FILES)) | stage
	clang-tidy --quiet $< -- $(call tidy_options,$<) 2>$(BUILD)/tidy.log
	@mkdir -p $(@D) && touch $@

node_modules: package.json
	npm install --no-audit --no-fund --no-package-lock
	@touch $@

lint: $(VENV)/requirements node_modules $(TIDIED:%=$(BUILD)/tidy/%) ## Run the linters and type checkers
	clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	shellcheck .ci/run tools/*
	npm run --silent lint
	npm run --silent types

format: $(VENV)/requirements ## Format the C and the Python
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format
