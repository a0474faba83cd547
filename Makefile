# The only description of the build. `make help` lists the targets.

PYTHON ?= python3
BUILD ?= build
STAGE ?= $(BUILD)/stage
CFLAGS ?= -O2 -g
CLANG ?= clang
# Ubuntu's bpftool is a wrapper that fails unless the running kernel's tools are installed.
BPFTOOL ?= $(firstword $(wildcard /usr/lib/linux-tools/*/bpftool) $(shell command -v bpftool) \
	$(wildcard /usr/sbin/bpftool))
# CI sets this to -Werror. A user's newer compiler must not fail an install with a new warning.
WERROR ?=

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
GENERATED := $(BUILD)/generated
C_OPTIONS := -std=c11 -D_GNU_SOURCE -DIMPORTTRACE_VERSION='"$(VERSION)"' -Itracer -I. \
	-isystem $(GENERATED) -include base/libc.h -Wall -Wextra
# $(1) comes first, since pyconfig.h must be read before any header of the C library.
COMPILE = $(CC) $(1) $(C_OPTIONS) $(WERROR) $(CPPFLAGS) $(CFLAGS) -MD -MP
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
c_files_in = $(sort $(shell find $(1) -name '*.c'))
has_header = $(shell $(CC) $(CPPFLAGS) $(2) -E -include $(1) -xc /dev/null >/dev/null 2>&1 && echo yes)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all help dependencies recorder only-recorder other-recorders stage demo clean FORCE

all: stage

help: ## List these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1\t\2/p' Makefile */*.mk | expand -t 16

require = $(if $(1),,$(error importtrace needs $(2). On Debian or Ubuntu: sudo apt install $(3)))
dependencies:
	$(call require,$(call has_header,stdio.h),a C compiler,build-essential)
	$(call require,$(call has_header,cjson/cJSON.h),cJSON's headers,libcjson-dev)
	$(call require,$(call has_header,zlib.h),zlib's headers,zlib1g-dev)
	$(if $(PYTHON_VERSION),,$(error cannot run $(PYTHON): give an absolute path, or a name on PATH))
	$(if $(filter $(TRACED),$(PYTHON_VERSION)),,$(error $(PYTHON) is $(PYTHON_VERSION), not one of $(TRACED)))
	$(call require,$(wildcard $(PYTHON_INCLUDE)/Python.h),the headers of $(PYTHON),python3-dev)

$(BUILD)/objects/%.o: %.c | dependencies $(GENERATED)/commands.inc
	@mkdir -p $(@D)
	$(COMPILE) -Wa,-I$(GENERATED) -c $< -o $@

# The command

WRITER_SOURCES := tracer/base/digits.c tracer/base/text.c tracer/trace/schema.c \
	$(call c_files_in,tracer/trace/write)
LIBRARY_SOURCES := $(filter-out tracer/cli/main.c, \
	$(call c_files_in,$(addprefix tracer/,base trace analysis render cli)))
LIBRARY := $(BUILD)/libimporttrace.a
LIBRARY_LIBS := -lcjson -lz -lm -pthread
COMMAND := $(BUILD)/bin/importtrace

# Each file in tracer/cli/commands registers its command by existing.
$(GENERATED)/commands.inc: FORCE
	@mkdir -p $(@D)
	@printf 'ENTRY(%s)\n' $(basename $(notdir $(call c_files_in,tracer/cli/commands))) > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(GENERATED)/viewer.inc: tracer/python/import_map.py $(sort $(wildcard viewer/*.js))
	@mkdir -p $(@D)
	$(PYTHON) -I $^ > $@
$(call objects,tracer/render/page/assets.c): $(GENERATED)/viewer.inc $(wildcard viewer/*.html viewer/*.css)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	$(AR) rcs $@ $^

$(COMMAND): $(call objects,tracer/cli/main.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

# The recorder, built once for each interpreter

TRACED := 2.7 3.9 3.10 3.11 3.12 3.13 3.14 3.15
# -E, since an installer's PYTHONPATH is for the interpreter that builds.
python_says = $(shell $(PYTHON) -E -c 'import sys, sysconfig; print($(1))' 2>/dev/null)
PYTHON_VERSION := $(call python_says,sysconfig.get_python_version())
PYTHON_INCLUDE := $(call python_says,sysconfig.get_path("include"))
include tracer/hook2/sources.mk
ifeq ($(PYTHON_VERSION),2.7)
# Python 3 would load a plain _importtrace.so too. _site_shim.py loads this one by its path.
HOOK_NAME := _importtrace.cpython-27$(call python_says,"mu" if sys.maxunicode > 65535 else "m").so
HOOK_SOURCES := $(HOOK2_SOURCES)
else
HOOK_NAME := _importtrace$(call python_says,sysconfig.get_config_var("EXT_SUFFIX"))
HOOK_SOURCES := $(call c_files_in,tracer/hook)
endif
# Internal structs may differ between two builds of one version, so the headers name the folder.
HOOK_BUILD := $(BUILD)/hook/$(shell cat $(PYTHON_INCLUDE)/patchlevel.h $(PYTHON_INCLUDE)/pyconfig.h \
	2>/dev/null | cksum | cut -d' ' -f1)-$(notdir $(PYTHON_INCLUDE))
HOOK := $(HOOK_BUILD)/$(HOOK_NAME)
# Debian's debug headers are links to the ordinary ones, beside which GCC would find the wrong pyconfig.h.
# Without NDEBUG, each of CPython's macros checks its argument, and could abort the traced program.
HOOK_OPTIONS := -fPIC -fno-plt -fvisibility=hidden -flto=auto -DNDEBUG -isystem $(PYTHON_INCLUDE) \
	-include $(PYTHON_INCLUDE)/pyconfig.h $(if $(filter 2.7,$(PYTHON_VERSION)),$(HOOK2_OPTIONS))

$(HOOK_BUILD)/%.o: %.c | dependencies
	@mkdir -p $(@D)
	$(call COMPILE,$(HOOK_OPTIONS)) -c $< -o $@

$(HOOK): $(patsubst %.c,$(HOOK_BUILD)/%.o,$(HOOK_SOURCES) $(WRITER_SOURCES))
	$(CC) $(CFLAGS) $(WERROR) $(HOOK_OPTIONS) $(LDFLAGS) -shared -pthread $^ -o $@

# The version reaches these as a compiler option, which make does not watch.
VERSIONED := $(shell grep -rl --include='*.c' IMPORTTRACE_VERSION tracer ebpf)
$(call objects,$(VERSIONED)) $(VERSIONED:%.c=$(HOOK_BUILD)/%.o): pyproject.toml

# The eBPF recorder, where its tools and libbpf 1.0 or later are installed

LIBBPF_MAJOR := $(lastword $(shell echo LIBBPF_MAJOR_VERSION | \
	$(CC) $(CPPFLAGS) -E -P -include bpf/libbpf_version.h -xc - 2>/dev/null))
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
BPF_MACHINE := $(if $(filter x86_64,$(MACHINE)),x86,$(if $(filter aarch64,$(MACHINE)),arm64))
KERNEL_HEADERS ?= /usr/include/$(MACHINE)-linux-gnu
EBPF ?= $(and $(BPF_MACHINE),$(shell command -v $(CLANG)),$(BPFTOOL), \
	$(filter-out 0 LIBBPF_%,$(LIBBPF_MAJOR)),$(call has_header,gelf.h))
EBPF_SOURCES := $(filter-out %.bpf.c,$(wildcard ebpf/*/*.c))
EBPF_LIBRARY := $(BUILD)/libimporttrace-ebpf.a
EBPF_LIBS := -lbpf -lelf
EBPF_COMMAND := $(if $(filter yes,$(EBPF)),$(BUILD)/bin/importtrace-ebpf)
BPF_OPTIONS := -target bpf -D__TARGET_ARCH_$(BPF_MACHINE) -Itracer -I. -idirafter $(KERNEL_HEADERS) \
	-Wall -Wextra

$(GENERATED)/probe.bpf.o: ebpf/probes/probe.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_OPTIONS) $(WERROR) -O2 -g -fdebug-prefix-map=$(CURDIR)=. -MD -MP -c $< -o $@

# Linking drops the DWARF and keeps the BTF. The skeleton is bpftool's code, so it is not linted.
$(GENERATED)/probe.skel.h: $(GENERATED)/probe.bpf.o
	$(BPFTOOL) gen object $(GENERATED)/probe.linked.o $<
	echo '// NOLINTBEGIN' > $@
	$(BPFTOOL) gen skeleton $(GENERATED)/probe.linked.o name probe >> $@
	echo '// NOLINTEND' >> $@

$(call objects,ebpf/main.c $(EBPF_SOURCES)): | $(GENERATED)/probe.skel.h

$(EBPF_LIBRARY): $(call objects,$(EBPF_SOURCES))
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bin/importtrace-ebpf: $(call objects,ebpf/main.c) $(EBPF_LIBRARY) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(EBPF_LIBS) $(LIBRARY_LIBS) -o $@

# What a wheel holds

SITE ?= $(STAGE)/site

only-recorder: $(HOOK)
	@mkdir -p $(SITE)
	cp $(HOOK) $(SITE)

# After $(HOOK), which one of them may be. Each name carries its ABI, so they share a folder.
other-recorders: $(HOOK)
	@IFS=:; for python in $$IMPORTTRACE_PYTHONS; do \
		[ -z "$$python" ] || $(MAKE) only-recorder PYTHON="'$$python'" || exit; done

recorder: ## Build only the recorders, for PYTHON and IMPORTTRACE_PYTHONS, into the folder SITE
recorder: $(HOOK) other-recorders
	@mkdir -p $(SITE)
	cp -r tracer/python/importtrace tracer/python/*.pth $(HOOK) $(SITE)

stage: recorder $(COMMAND) $(EBPF_COMMAND) ## Build everything into build/stage
	@mkdir -p $(STAGE)/bin
	cp $(COMMAND) $(EBPF_COMMAND) $(STAGE)/bin

PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
DEMO := $(BUILD)/demo

demo: ## Install what is missing, then trace, speed up and diagnose the application in demo/
	@tools/install-packages build
	$(PYTHON) -m venv $(DEMO)/venv
	$(DEMO)/venv/bin/python $(PIP_INSTALL) -r demo/requirements.txt .
	rm -rf $(DEMO)/shop
	@tools/run-demo $(DEMO)/venv $(DEMO)/shop

clean: ## Remove everything that was built
	rm -rf $(BUILD) dist node_modules

include tests/checks.mk
include tests/python2.mk
include tools/wheels.mk
include tests/systems.mk

# The wheel carries some of the build's dependencies, which the test environment lacks.
$(VENV)/installed: $(BACKEND)/requirements
$(VENV)/installed: private export PYTHONPATH := $(abspath $(BACKEND))

-include $(shell find $(BUILD)/objects $(HOOK_BUILD) $(GENERATED) -name '*.d' 2>/dev/null)
