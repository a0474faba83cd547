# The only description of the build. `make help` lists the targets.

PYTHON ?= python3
BUILD ?= build
STAGE ?= $(BUILD)/stage
CFLAGS ?= -O2 -g
CLANG ?= clang
BPFTOOL ?= $(firstword $(shell command -v bpftool) $(wildcard /usr/sbin/bpftool))
# CI sets this to -Werror. A user's newer compiler must not fail an install with a new warning.
WERROR ?=

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
GENERATED := $(BUILD)/generated
C_OPTIONS := -std=c11 -D_GNU_SOURCE -DIMPORTTRACE_VERSION='"$(VERSION)"' -Itracer -I. \
	-isystem $(GENERATED) -Wall -Wextra
COMPILE = $(CC) $(C_OPTIONS) $(WERROR) $(CPPFLAGS) $(CFLAGS) -MD -MP
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
has_header = $(shell $(CC) $(CPPFLAGS) $(2) -E -include $(1) -xc /dev/null >/dev/null 2>&1 && echo yes)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all help stage venv test unit integration pythons matrix-venvs lint format clean FORCE

all: stage

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 16

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -Wa,-I$(GENERATED) -c $< -o $@

# The command

WRITER_SOURCES := $(addprefix tracer/timeline/,descriptor.c names.c text.c trace_file.c writer.c)
LIBRARY_SOURCES := $(filter-out tracer/cli/main.c, \
	$(wildcard tracer/timeline/*.c tracer/analysis/*.c tracer/analysis/*/*.c tracer/cli/*.c))
LIBRARY := $(BUILD)/libimporttrace.a
LIBRARY_LIBS := -lcjson -lm
COMMAND := $(BUILD)/bin/importtrace

# Each command_NAME.c and format_NAME.c registers itself by existing.
names_of = $(sort $(patsubst tracer/cli/$(1)_%.c,%,$(wildcard tracer/cli/$(1)_*.c)))
$(GENERATED)/commands.inc $(GENERATED)/formats.inc: $(GENERATED)/%s.inc: FORCE
	@mkdir -p $(@D)
	@printf 'ENTRY(%s)\n' $(call names_of,$*) > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

# The viewer's modules become one script, with main.js last.
VIEWER_SCRIPTS := $(filter-out viewer/main.js,$(sort $(wildcard viewer/*.js))) $(wildcard viewer/main.js)
$(GENERATED)/viewer.js: $(VIEWER_SCRIPTS)
	@mkdir -p $(@D)
	sed -e '/^import .*;$$/d' -e '/^import {$$/,/^} from /d' -e 's/^export //' $^ /dev/null > $@
$(call objects,tracer/cli/viewer_assets.c): $(GENERATED)/viewer.js $(wildcard viewer/*.html viewer/*.css)

$(call objects,$(wildcard tracer/cli/*.c)): | $(GENERATED)/commands.inc $(GENERATED)/formats.inc

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	$(AR) rcs $@ $^

$(COMMAND): $(call objects,tracer/cli/main.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

# The recorder, built once for each interpreter

python_setting = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.$(1))')
PYTHON_INCLUDE := $(call python_setting,get_path("include"))
HOOK_NAME := _importtrace$(call python_setting,get_config_var("EXT_SUFFIX"))
# Internal structs may differ between two builds of one version, so the headers name the folder.
HOOK_BUILD := $(BUILD)/hook/$(shell cat $(PYTHON_INCLUDE)/patchlevel.h $(PYTHON_INCLUDE)/pyconfig.h \
	2>/dev/null | cksum | cut -d' ' -f1)-$(notdir $(PYTHON_INCLUDE))
HOOK := $(HOOK_BUILD)/$(HOOK_NAME)
HOOK_SOURCES := $(wildcard tracer/hook/*.c)
HOOK_OPTIONS := -fPIC -fvisibility=hidden -flto -isystem $(PYTHON_INCLUDE)

$(HOOK_BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(HOOK_OPTIONS) -c $< -o $@

$(HOOK): $(patsubst %.c,$(HOOK_BUILD)/%.o,$(HOOK_SOURCES) $(WRITER_SOURCES))
	$(CC) $(CFLAGS) $(WERROR) $(HOOK_OPTIONS) $(LDFLAGS) -shared -pthread $^ -o $@

# The eBPF recorder, where its tools are installed

EBPF ?= $(and $(filter x86_64,$(shell uname -m)),$(shell command -v $(CLANG)),$(BPFTOOL), \
	$(wildcard ebpf/main.c),$(call has_header,bpf/libbpf.h),$(call has_header,gelf.h))
EBPF_SOURCES := $(filter-out %.bpf.c ebpf/main.c,$(wildcard ebpf/*.c))
EBPF_LIBRARY := $(BUILD)/libimporttrace-ebpf.a
EBPF_LIBS := -lbpf -lelf -lz
EBPF_COMMAND := $(if $(filter yes,$(EBPF)),$(BUILD)/bin/importtrace-ebpf)
BPF_OPTIONS := -target bpf -D__TARGET_ARCH_x86 -I. -idirafter /usr/include/x86_64-linux-gnu -Wall -Wextra

$(GENERATED)/probe.bpf.o: ebpf/probe.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_OPTIONS) $(WERROR) -O2 -g -fdebug-prefix-map=$(CURDIR)=. -MD -MP -c $< -o $@

# Linking drops the DWARF and keeps the BTF.
$(GENERATED)/probe.skel.h: $(GENERATED)/probe.bpf.o
	$(BPFTOOL) gen object $(GENERATED)/probe.linked.o $<
	$(BPFTOOL) gen skeleton $(GENERATED)/probe.linked.o name probe > $@

$(call objects,ebpf/main.c $(EBPF_SOURCES)): | $(GENERATED)/probe.skel.h

$(EBPF_LIBRARY): $(call objects,$(EBPF_SOURCES))
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bin/importtrace-ebpf: $(call objects,ebpf/main.c) $(EBPF_LIBRARY) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(EBPF_LIBS) $(LIBRARY_LIBS) -o $@

# What a wheel holds

PROGRAMS := $(if $(wildcard tracer/cli/main.c),$(COMMAND)) $(EBPF_COMMAND)

stage: $(PROGRAMS) $(if $(HOOK_SOURCES),$(HOOK)) ## Build everything into build/stage
	@mkdir -p $(STAGE)/bin $(STAGE)/site
	$(if $(strip $(PROGRAMS)),cp $(PROGRAMS) $(STAGE)/bin)
	cp -r tracer/python/importtrace $(wildcard tracer/python/*.pth) $(if $(HOOK_SOURCES),$(HOOK)) $(STAGE)/site

# Tests, which run against real installs

VENV := $(BUILD)/venv
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
REINSTALL := $(PIP_INSTALL) --force-reinstall --no-deps --no-build-isolation .

$(VENV)/requirements: $(wildcard tests/requirements/*.txt)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) $(addprefix -r ,$^)
	@touch $@

venv: $(VENV)/requirements ## Install this checkout and the test tools in build/venv
	$(VENV)/bin/python $(REINSTALL)

UNIT_SOURCES := $(wildcard tests/unit/test_*.c $(if $(EBPF_COMMAND),tests/unit/ebpf/test_*.c))
UNIT_SUPPORT := $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(UNIT_SOURCES))

$(BUILD)/tests/unit/%: $(BUILD)/objects/tests/unit/%.o $(UNIT_SUPPORT) \
		$(if $(EBPF_COMMAND),$(EBPF_LIBRARY)) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(if $(EBPF_COMMAND),$(EBPF_LIBS)) $(LIBRARY_LIBS) -o $@

unit: $(UNIT_TESTS) ## Run the cmocka tests
	@set -e; for test in $^; do $$test; done

integration: venv ## Run the pytest suites; PYTEST_OPTIONS selects among them
	$(VENV)/bin/python -m pytest $(PYTEST_OPTIONS)

test: unit integration ## Run all tests on this Python

MATRIX ?= 3.10 3.11 3.12 3.13 3.14 3.14t 3.15
PYTHONS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/importtrace/pythons
conda_package = $(if $(filter %t,$(1)),python-freethreading=$(1:t=),python=$(1))

$(PYTHONS)/%/bin/python:
	micromamba create --quiet --yes --prefix $(PYTHONS)/$* --channel conda-forge $(call conda_package,$*)

$(BUILD)/matrix/%/requirements: | $(PYTHONS)/%/bin/python
	$(PYTHONS)/$*/bin/python -m venv $(@D)
	$(@D)/bin/python $(PIP_INSTALL) hatchling
	@touch $@

matrix-venvs: $(MATRIX:%=$(BUILD)/matrix/%/requirements)
	set -e; for version in $(MATRIX); do $(BUILD)/matrix/$$version/bin/python $(REINSTALL); done

# Linters

C_FILES := $(shell find tracer $(wildcard ebpf) tests -name '*.[ch]')

format: $(VENV)/requirements ## Format the C and the Python
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format

clean: ## Remove everything that was built
	rm -rf $(BUILD) dist

-include $(shell find $(BUILD)/objects $(HOOK_BUILD) $(GENERATED) -name '*.d' 2>/dev/null)
