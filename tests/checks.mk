# The Makefile's targets that check the product: tests, linters, fuzzers and benchmarks.

.PHONY: test ci venv unit integration matrix matrix-venvs sanitize sanitized fuzz fuzzers bench lint \
	bench-accuracy bench-fix lint-c lint-python lint-shell lint-viewer format

# Packages come first, in a make of their own, since what is installed decides what is built.
test: ## Install what is missing, and run the cmocka and pytest suites
	@tools/install-packages build ebpf test
	$(MAKE) -j$(shell nproc) --output-sync $(VENV)/requirements unit stage
	$(MAKE) integration

VENV := $(BUILD)/venv

# One graph, so that nothing is built twice. The download starts first, to overlap with compiling.
ci: $(VENV)/requirements unit integration matrix sanitize lint fuzz

# Names a check's output, which .ci/run prints in one piece.
HEADING = @echo '=== $@'

# The C files below the folder $(1) that pass the tests $(2), without eBPF's if it is not built.
sources_in = $(sort $(shell find $(1) -name '*.c' $(2) $(if $(EBPF_COMMAND),,! -path '*/ebpf/*')))

UNIT_SOURCES := $(call sources_in,tests/unit,-name 'test_*')
UNIT_SUPPORT := $(call objects,$(call sources_in,tests/unit,! -name 'test_*' ! -path '*/ebpf/*'))
TESTED_LIBRARIES := $(if $(EBPF_COMMAND),$(EBPF_LIBRARY)) $(LIBRARY)
TESTED_LIBS := $(if $(EBPF_COMMAND),$(EBPF_LIBS)) $(LIBRARY_LIBS)

$(BUILD)/tests/unit/%: $(BUILD)/objects/tests/unit/%.o $(UNIT_SUPPORT) $(TESTED_LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(TESTED_LIBS) -o $@

$(BUILD)/tests/unit/%.log: $(BUILD)/tests/unit/% FORCE
	@$< > $@ 2>&1 $(if $(ALLOWED_SKIPS),&& ! grep -q '^\[  SKIPPED' $@) || { cat $@; exit 1; }

unit: $(patsubst %.c,$(BUILD)/%.log,$(UNIT_SOURCES)) ## Run the cmocka tests
	@echo "=== unit in $(BUILD): $$(cat $^ | grep -c '^\[ *OK \]') passed"

# The pytest suites run against real installs: an editable one would lose the .pth file.

PYTEST := -m pytest --numprocesses auto --dist worksteal
# Folders are listed too, since they show that a file was removed.
PRODUCT := Makefile pyproject.toml $(shell find tracer ebpf viewer -name __pycache__ -prune -o -print)
# Each install runs make in BUILD, where it finds the commands built and adds only its recorder.
ONE_AT_A_TIME := MAKEFLAGS= flock $(BUILD)/install.lock

$(VENV)/requirements: $(wildcard tests/requirements/*.txt)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) $(addprefix -r ,$^)
	@touch $@

$(VENV)/installed: $(VENV)/requirements $(PRODUCT) | stage
	$(ONE_AT_A_TIME) $(VENV)/bin/python $(PIP_INSTALL) --force-reinstall --no-deps --no-build-isolation .
	@touch $@

venv: $(VENV)/installed ## Install this checkout and the test tools in build/venv

integration: venv ## Run the pytest suites; PYTEST_OPTIONS selects among them
	$(HEADING)
	$(VENV)/bin/python $(PYTEST) $(PYTEST_OPTIONS)

.PHONY: firefox

ci: firefox

firefox: venv ## Run the viewer's tests in Firefox; `integration` runs them in Chromium
	$(HEADING)
	@tools/install-packages firefox
	BROWSER_UNDER_TEST=firefox $(VENV)/bin/python -m pytest tests/browser $(PYTEST_OPTIONS)

.PHONY: screenshots
screenshots: venv ## Retake the pictures in docs/images from the demo; best on an idle machine
	$(VENV)/bin/python tools/take_screenshots.py

SUPPORTED := 3.10 3.11 3.12 3.13 3.14 3.14t 3.15
# .ci/run names the version on which `integration` runs the same tests.
MATRIX ?= $(filter-out $(ALREADY_TESTED),$(SUPPORTED))
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/importtrace
PYTHONS ?= $(CACHE)/pythons
conda_package = $(if $(filter %t,$(1)),python-freethreading=$(1:t=),python=$(1))

$(PYTHONS)/%/bin/python:
	$(if $(shell command -v micromamba),,$(error the matrix needs micromamba to get Python $*))
	@mkdir -p $(PYTHONS)
	flock $(PYTHONS) micromamba create --quiet --yes --prefix $(PYTHONS)/$* --channel conda-forge \
		$(call conda_package,$*)

# One copy of the build backend serves every version, so their environments need no pip.
BACKEND := $(BUILD)/backend

$(BACKEND)/requirements: | $(VENV)/requirements
	$(VENV)/bin/python $(PIP_INSTALL) --upgrade --target $(@D) --python-version 3.9 \
		--only-binary :all: hatchling 'packaging<26.4' tomli
	@touch $@

# Makes the target's folder an environment of the interpreter $(1), with only this checkout in it.
define install_alone
$(1) -m venv --clear --without-pip $(@D)
PYTHONPATH=$(abspath $(BACKEND)) $(ONE_AT_A_TIME) $(VENV)/bin/uv --quiet --offline --no-cache \
	pip install --python $(@D)/bin/python --no-build-isolation .
endef

site_packages = $$($(1)/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
# Lets the target's environment import the test tools of the ordinary one.
borrow_tools = echo $(call site_packages,$(VENV)) > $(call site_packages,$(@D))/tools.pth

.PHONY: dev
DEV := $(BUILD)/dev

$(DEV)/created: $(BACKEND)/requirements
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(borrow_tools)
	@touch $@

# The Python files are links, so an edit to one needs no make. The backend has the carried libraries.
# `python -m importtrace` finds the command in the site's bin, as after `pip install --target`.
dev: $(DEV)/created $(HOOK) $(COMMAND) $(EBPF_COMMAND) ## Build into build/dev, to try a change without pip
	@install $(COMMAND) $(EBPF_COMMAND) $(DEV)/bin
	@site=$(call site_packages,$(DEV)) && rm -rf "$$site/importtrace" && \
		install $(HOOK) tracer/python/*.pth "$$site" && \
		cp -rs "$(CURDIR)/tracer/python/importtrace" "$$site" && \
		ln -s "$(abspath $(BACKEND))" "$$site/importtrace/_source/carried" && \
		ln -sfn "$(abspath $(DEV))/bin" "$$site/bin"

$(BUILD)/matrix/%/installed: $(PRODUCT) $(BACKEND)/requirements | $(PYTHONS)/%/bin/python stage
	$(call install_alone,$(PYTHONS)/$*/bin/python)
	@touch $@

matrix-venvs: $(MATRIX:%=$(BUILD)/matrix/%/installed)

matrix: venv matrix-venvs ## Run the tests that depend on Python's version on each one in MATRIX
	$(HEADING)
	MATRIX_VENVS="$(abspath $(MATRIX:%=$(BUILD)/matrix/%))" $(VENV)/bin/python $(PYTEST) -m matrix \
		$(PYTEST_OPTIONS)

SANITIZERS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Besides PYTHON. The recorder has code of its own for these.
SANITIZED_VERSIONS ?= 3.14t 3.15
tests_named = $(wildcard $(patsubst %,tests/integration/test_%*.py,$(1)))
RECORDER_TESTS := $(call tests_named,cases recording)
COMMAND_TESTS := $(call tests_named,report reading outputs savings why doctor diff check importtime)

sanitize: ## Run the recorder and the commands under ASan and UBSan
sanitize: $(BACKEND)/requirements | $(SANITIZED_VERSIONS:%=$(PYTHONS)/%/bin/python)
	$(MAKE) sanitized BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)' VENV=$(VENV) BACKEND=$(BACKEND)

sanitized: unit sanitized-main $(SANITIZED_VERSIONS:%=sanitized-%)

$(BUILD)/runner/installed: $(PRODUCT) $(BACKEND)/requirements | stage
	$(call install_alone,$(PYTHON))
	$(borrow_tools)
	@touch $@

# Python is not built with ASan, so it is preloaded; and Python leaks by design.
SANITIZED_PYTEST = LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) \
	ASAN_OPTIONS=detect_leaks=0:handle_segv=0 $(BUILD)/runner/bin/python $(PYTEST)

sanitized-main: $(BUILD)/runner/installed FORCE
	$(HEADING)
	PYTHONMALLOC=malloc $(SANITIZED_PYTEST) -m 'not unsanitized' $(RECORDER_TESTS) $(COMMAND_TESTS) \
		$(PYTEST_OPTIONS)

# Free-threaded Python cannot take its objects from malloc. Its debug allocator guards them instead.
sanitized-%: $(BUILD)/runner/installed $(BUILD)/matrix/%/installed FORCE
	$(HEADING)
	MATRIX_VENVS=$(abspath $(BUILD)/matrix/$*) PYTHONMALLOC=$(if $(filter %t,$*),debug,malloc) \
		$(SANITIZED_PYTEST) -m 'matrix and not unsanitized' $(RECORDER_TESTS) $(PYTEST_OPTIONS)

.PHONY: oldest
ci: oldest

# The whole matrix would take CI too long. The last file shows that the source helper runs there.
oldest: venv $(BUILD)/matrix/3.9/installed ## Run the recorder's tests, and those of `fix`, on 3.9
	$(HEADING)
	MATRIX_VENVS=$(abspath $(BUILD)/matrix/3.9) $(VENV)/bin/python $(PYTEST) -m matrix \
		$(RECORDER_TESTS) tests/integration/test_fix.py $(PYTEST_OPTIONS)

FUZZ_SECONDS ?= 60
FUZZ_SOURCES := $(call sources_in,tests/fuzz,-name 'fuzz_*')

$(BUILD)/tests/fuzz/%: $(BUILD)/objects/tests/fuzz/%.o $(TESTED_LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(TESTED_LIBS) -o $@

$(BUILD)/tests/fuzz/%.log: $(BUILD)/tests/fuzz/% FORCE
	@name=$(patsubst fuzz_%,%,$(<F)); mkdir -p $(BUILD)/corpus/$$name; \
	$< -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=25 -artifact_prefix=$(BUILD)/ \
		$(BUILD)/corpus/$$name tests/fuzz/seeds/$$name > $@ 2>&1 || { tail -n 80 $@; exit 1; }; \
	echo "=== fuzz $$name: $$(tail -n 1 $@)"

fuzzers: $(patsubst %.c,$(BUILD)/%.log,$(FUZZ_SOURCES))

fuzz: ## Run each libFuzzer target for FUZZ_SECONDS from its seeds; finds go to build/fuzz
	$(MAKE) fuzzers BUILD=$(BUILD)/fuzz CC=$(CLANG) CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link'

BENCH ?= recorder uses_cost lines lines_accuracy commands fleet preload ebpf viewer false_alarms \
	savings_accuracy fix python2

bench: venv ## Measure speed and accuracy; BENCH selects among the scripts in tests/bench
	@tools/install-packages bench
	$(VENV)/bin/python $(PIP_INSTALL) -r tests/bench/requirements.txt
	@status=0; for name in $(BENCH); do \
		if [ $$name = savings_accuracy ]; then $(MAKE) --no-print-directory bench-accuracy; \
		elif [ $$name = fix ]; then $(MAKE) --no-print-directory bench-fix; \
		else PYTHONPATH=tests $(VENV)/bin/python tests/bench/$$name.py; fi || status=1; \
	done; exit $$status

bench-fix: venv $(BUILD)/matrix/3.12/installed
	BENCH_VENV=$(BUILD)/matrix/3.12 BENCH_FOLDER=$(BUILD)/bench/fix \
		$(VENV)/bin/python tests/bench/fix.py $(BENCH_OPTIONS)

# The truth comes from the lazy imports of 3.15.
ACCURACY_PYTHON := $(BUILD)/matrix/3.15/bin/python
ACCURACY_SITE := $(BUILD)/accuracy/site-packages

bench-accuracy: venv $(BUILD)/matrix/3.15/installed
	$(VENV)/bin/uv --quiet pip install --python $(ACCURACY_PYTHON) --target $(ACCURACY_SITE) \
		-r tests/bench/accuracy-requirements.txt
	$(VENV)/bin/python tests/bench/savings_accuracy.py $(ACCURACY_PYTHON) $(ACCURACY_SITE)

C_FILES := $(shell find tracer ebpf tests -name '*.[ch]' 2>/dev/null)
# The probes' other files are included by this one.
TIDIED := $(filter-out %.h %.bpf.c,$(C_FILES)) ebpf/probes/probe.bpf.c
tidy_options = $(if $(filter %.bpf.c,$(1)),$(BPF_OPTIONS),$(C_OPTIONS) -isystem $(PYTHON_INCLUDE))

$(BUILD)/tidy/%.c: %.c .clang-tidy $(filter %.h,$(C_FILES)) | stage
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(call tidy_options,$<) 2>$@ || { cat $@; exit 1; }

node_modules: package.json
	npm install --no-audit --no-fund --no-package-lock
	@touch $@

lint: lint-c lint-python lint-shell lint-viewer ## Run the linters and type checkers

lint-c: $(TIDIED:%=$(BUILD)/tidy/%)
	$(HEADING)
	clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) tools/check_layout.py .

lint-python: $(VENV)/requirements
	$(HEADING)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

lint-shell:
	$(HEADING)
	shellcheck .ci/run $$(grep -rlE '^#!.*\b(ba)?sh$$' tools)

lint-viewer: node_modules
	$(HEADING)
	npm run --silent lint
	npm run --silent types

format: $(VENV)/requirements ## Format the C and the Python
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format

include tests/guests.mk
include tests/patch-releases.mk
include tests/engines.mk
