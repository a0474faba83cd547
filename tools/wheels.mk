# manylinux_2_28 wheels. Each machine's commands are compiled once, and a recorder for each Python.

.PHONY: dist wheels

WHEEL_MACHINES ?= x86_64 aarch64
WHEEL_VERSIONS_x86_64 ?= $(SUPPORTED)
# Add 3.15 where conda-forge has it for aarch64.
WHEEL_VERSIONS_aarch64 ?= $(filter-out 3.15,$(SUPPORTED))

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

# The interpreter that builds a wheel, with the backend in it.
$(WHEELS)/x86_64/%/venv/bin/python: | $(PYTHONS)/%/bin/python
	$(PYTHONS)/$*/bin/python -m venv --without-pip $(dir $(@D))

$(WHEELS)/aarch64/%/venv/bin/python: | $(PYTHONS)-aarch64/%/bin/python $(TOOLCHAINS)/aarch64-glibc/ready
	tools/make-emulated-venv $(TOOLCHAINS)/aarch64-glibc/sysroot $(PYTHONS)-aarch64/$*/bin/python \
		$(dir $(@D))

# auditwheel gives the oldest tag that every file allows. If that is another, the last line fails.
define wheel_rule
$(WHEELS)/$(1)/%/wheel: $(PRODUCT) tools/bundle_libraries.py $(TOOLCHAINS)/$(1)-glibc/ready \
	| $(WHEELS)/$(1)/%/venv/bin/python $(WHEEL_TOOLS)/ready $(BACKEND)/requirements
	rm -rf $$@ $$(@D)/plain $$(@D)/bundled && mkdir -p $$(@D)/bundled dist
	BUILD=$(WHEELS)/$(1)/build CC=$(TOOLCHAINS)/$(1)-glibc/cc CFLAGS=-O2 LDFLAGS=-s EBPF=yes \
		KERNEL_HEADERS=$(TOOLCHAINS)/$(1)-glibc/include PYTHONPATH=$(abspath $(BACKEND)) \
		$(ONE_AT_A_TIME) $(abspath $(WHEELS))/$(1)/$$*/venv/bin/python -m hatchling build -t wheel -d $$(@D)/plain
	$(WITH_WHEEL_TOOLS) python tools/bundle_libraries.py $$(@D)/plain/*.whl \
		$(TOOLCHAINS)/$(1)-glibc $$(@D)/bundled
	$(WITH_WHEEL_TOOLS) auditwheel repair --plat auto --wheel-dir $$@ \
		$(patsubst %,--exclude 'lib%.so*',cjson bpf elf) $$(@D)/bundled/*.whl
	cp $$@/*-manylinux_2_28_$(1).whl dist
endef
WITH_WHEEL_TOOLS := env "PATH=$(abspath $(WHEEL_TOOLS)):$$$$PATH"
$(foreach machine,x86_64 aarch64,$(eval $(call wheel_rule,$(machine))))

wheels: ## Build a manylinux_2_28 wheel for each Python and each of WHEEL_MACHINES, into dist
wheels: $(foreach machine,$(WHEEL_MACHINES),$(WHEEL_VERSIONS_$(machine):%=$(WHEELS)/$(machine)/%/wheel))

dist: wheels $(BACKEND)/requirements ## Build the wheels and an sdist
	PYTHONPATH=$(BACKEND) $(PYTHON) -m hatchling build -t sdist -d dist
