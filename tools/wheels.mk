# manylinux_2_28 wheels. Each machine has one, which holds its commands and a recorder for each Python.

.PHONY: dist wheels

WHEEL_MACHINES ?= x86_64 aarch64
WHEEL_VERSIONS := 3.9 3.13t $(SUPPORTED)
WHEEL_VERSIONS_x86_64 ?= 2.7 $(WHEEL_VERSIONS)
# Add 3.15 where conda-forge has it for aarch64.
WHEEL_VERSIONS_aarch64 ?= $(filter-out 3.15,$(WHEEL_VERSIONS))

TOOLCHAINS := $(CACHE)/toolchains
WHEELS := $(BUILD)/wheels
WHEEL_TOOLS := $(BUILD)/wheel-tools/bin

# The stem is MACHINE-LIBC. The packages in it are Debian's at the time: remove it to update them.
$(TOOLCHAINS)/%/ready: tools/make-toolchain
	@tools/install-packages build ebpf wheels $(filter aarch64 musl,$(subst -, ,$*))
	tools/make-toolchain $(subst -, ,$*) $(@D)
	@touch $@

$(WHEEL_TOOLS)/ready: tools/wheel-requirements.txt
	$(PYTHON) -m venv $(dir $(@D))
	$(@D)/python $(PIP_INSTALL) -r $<
	@touch $@

$(PYTHONS)-aarch64/%/bin/python:
	CONDA_OVERRIDE_GLIBC=2.28 micromamba create --quiet --yes --no-pyc --platform linux-aarch64 \
		--prefix $(PYTHONS)-aarch64/$* --channel conda-forge $(call conda_package,$*)

# The interpreters that a wheel serves. For aarch64 each is a script that starts qemu.
wheel_python_x86_64 = $(PYTHONS)/$(1)/bin/python
wheel_python_aarch64 = $(abspath $(WHEELS))/aarch64/$(1)/bin/python
wheel_pythons = $(foreach version,$(WHEEL_VERSIONS_$(1)),$(call wheel_python_$(1),$(version)))
EMPTY :=

$(abspath $(WHEELS))/aarch64/%/bin/python: | $(PYTHONS)-aarch64/%/bin/python $(TOOLCHAINS)/aarch64-glibc/ready
	tools/make-emulated-venv $(TOOLCHAINS)/aarch64-glibc/sysroot $(PYTHONS)-aarch64/$*/bin/python \
		$(dir $(@D))

# The last of the interpreters runs the build, so list a recent one last.
# auditwheel gives the oldest tag that every file allows. If that is another, the last line fails.
define wheel_rule
$(WHEELS)/$(1)/wheel: $(PRODUCT) tools/bundle_libraries.py $(TOOLCHAINS)/$(1)-glibc/ready \
	| $(call wheel_pythons,$(1)) $(WHEEL_TOOLS)/ready $(BACKEND)/requirements
	rm -rf $$@ $$(@D)/plain $$(@D)/bundled && mkdir -p $$(@D)/bundled dist
	BUILD=$(WHEELS)/$(1)/build CC=$(TOOLCHAINS)/$(1)-glibc/cc CFLAGS=-O2 LDFLAGS=-s EBPF=yes \
		KERNEL_HEADERS=$(TOOLCHAINS)/$(1)-glibc/include PYTHONPATH=$(abspath $(BACKEND)) \
		IMPORTTRACE_PYTHONS=$(subst $(EMPTY) ,:,$(call wheel_pythons,$(1))) \
		$(ONE_AT_A_TIME) $(lastword $(call wheel_pythons,$(1))) -m hatchling build -t wheel -d $$(@D)/plain
	$(WITH_WHEEL_TOOLS) python tools/bundle_libraries.py $$(@D)/plain/*.whl \
		$(TOOLCHAINS)/$(1)-glibc $$(@D)/bundled
	$(WITH_WHEEL_TOOLS) wheel tags --remove --python-tag py3 --abi-tag none $$(@D)/bundled/*.whl
	$(WITH_WHEEL_TOOLS) auditwheel repair --plat auto --wheel-dir $$@ \
		$(patsubst %,--exclude 'lib%.so*',cjson bpf elf) $$(@D)/bundled/*.whl
	cp $$@/*-py3-none-manylinux_2_28_$(1).whl dist
endef
WITH_WHEEL_TOOLS := env "PATH=$(abspath $(WHEEL_TOOLS)):$$$$PATH"
$(foreach machine,x86_64 aarch64,$(eval $(call wheel_rule,$(machine))))

wheels: ## Build a manylinux_2_28 wheel with every recorder for each of WHEEL_MACHINES, into dist
wheels: $(WHEEL_MACHINES:%=$(WHEELS)/%/wheel)

dist: wheels $(BACKEND)/requirements ## Build the wheels and an sdist
	PYTHONPATH=$(BACKEND) $(PYTHON) -m hatchling build -t sdist -d dist
