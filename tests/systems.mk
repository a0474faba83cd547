# Runs the recorder's cases and the commands on other systems. Only musl-syntax is quick enough for CI.

.PHONY: old-glibc aarch64 musl musl-syntax

SYSTEMS := $(BUILD)/systems
install_wheel = $(VENV)/bin/uv --quiet --offline --no-cache pip install --python $(@D)/bin/python $</*.whl
# $(1) is what the interpreters must say that they run on, and $(2) their environments.
test_system = SYSTEM='$(1)' MATRIX_VENVS="$(abspath $(2))" $(VENV)/bin/python $(PYTEST) \
	tests/systems tests/integration/test_cases.py $(PYTEST_OPTIONS)

# The interpreter and the commands are pointed at the sysroot's loader and libraries.
OLD_ROOT := $(TOOLCHAINS)/x86_64-glibc/sysroot
ON_OLD_GLIBC := $(WHEEL_TOOLS)/patchelf --set-interpreter $(OLD_ROOT)/lib64/ld-linux-x86-64.so.2
OLD_VENVS := $(patsubst %,$(SYSTEMS)/old-glibc/%,$(filter 3.%,$(WHEEL_VERSIONS_x86_64)))

$(SYSTEMS)/old-glibc/%/installed: $(WHEELS)/x86_64/wheel | $(VENV)/requirements
	$(PYTHONS)/$*/bin/python -m venv --clear --without-pip $(@D)
	cp --remove-destination $(PYTHONS)/$*/bin/python $(@D)/bin
	$(ON_OLD_GLIBC) --force-rpath --set-rpath $(OLD_ROOT)/lib64:$(PYTHONS)/$*/lib $(@D)/bin/python
	$(install_wheel)
	for command in $(@D)/bin/importtrace*; do \
		$(ON_OLD_GLIBC) --force-rpath --add-rpath $(OLD_ROOT)/lib64:$(OLD_ROOT)/../lib $$command; done
	@touch $@

old-glibc: $(OLD_VENVS:%=%/installed) ## Run the x86-64 wheel on glibc 2.28
	$(call test_system,x86_64 glibc 2.28,$(OLD_VENVS))

ARM_ROOT := $(CACHE)/debian-arm64
ARM_VERSIONS := $(filter 3.%,$(WHEEL_VERSIONS_aarch64))
ARM_VENVS := $(addprefix $(SYSTEMS)/aarch64/,debian $(ARM_VERSIONS))
# Each is a kernel, and the environment whose Python and commands it runs.
ARM_GUESTS ?= linux-image-cloud-arm64:debian \
	$(patsubst %,linux-image-6.12-cloud-arm64:%,$(filter-out 3.9,$(ARM_VERSIONS)))

$(ARM_ROOT)/ready:
	tools/fetch-debian arm64 $(@D) python3 busybox-static
	@touch $@

$(SYSTEMS)/aarch64/debian/installed: $(WHEELS)/aarch64/wheel \
	| $(ARM_ROOT)/ready $(VENV)/requirements
	tools/make-emulated-venv $(ARM_ROOT) $(ARM_ROOT)/usr/bin/python3 $(@D)
	$(install_wheel)
	@touch $@

$(SYSTEMS)/aarch64/%/installed: $(WHEELS)/aarch64/wheel | $(VENV)/requirements
	tools/make-emulated-venv $(TOOLCHAINS)/aarch64-glibc/sysroot $(PYTHONS)-aarch64/$*/bin/python $(@D)
	$(install_wheel)
	@touch $@

aarch64: export ARM_ROOT := $(ARM_ROOT)
aarch64: $(ARM_VENVS:%=%/installed) ## Run the aarch64 wheel under qemu, and its probes in arm64 guests
	$(call test_system,aarch64 glibc,$(ARM_VENVS))
	@tools/install-packages guests
	GUESTS="$(subst :,:$(abspath $(SYSTEMS))/aarch64/,$(ARM_GUESTS))" $(VENV)/bin/python $(PYTEST) \
		--dist loadgroup tests/guests $(PYTEST_OPTIONS)

MUSL := $(TOOLCHAINS)/$(MACHINE)-musl
MUSL_PYTHON := $(CACHE)/musl-python/bin/python3
MUSL_VENV := $(SYSTEMS)/musl/venv

# These cases fail there even untraced: they use extension modules that this Python lacks.
NEED_MORE_MODULES := -k 'not append-inittab and not shared-library-modules'

$(MUSL_PYTHON): | $(MUSL)/ready
	tools/build-musl-python $(MUSL) $(dir $(@D))

# That Python is not optimised, so it needs several times the usual stack.
musl: $(MUSL_PYTHON) $(VENV)/requirements ## Build against musl, and run on a Python built likewise
	$(MUSL_PYTHON) -m venv --clear --without-pip $(MUSL_VENV)
	$(MAKE) stage BUILD=$(SYSTEMS)/musl/build CC=$(MUSL)/cc LDFLAGS=-Wl,-rpath,$(MUSL)/lib EBPF=yes \
		PYTHON=$(MUSL_PYTHON) STAGE=$(MUSL_VENV) SITE=$(call site_packages,$(MUSL_VENV))
	ulimit -s 32768 && $(call test_system,$(MACHINE) musl,$(MUSL_VENV)) $(NEED_MORE_MODULES)

ci: musl-syntax

# The system's folders come last, for the headers of cJSON, zlib, libbpf and the kernel.
musl-syntax: | stage ## Check that the C uses nothing that musl's headers lack
	$(HEADING)
	@tools/install-packages musl
	musl-gcc -fsyntax-only $(C_OPTIONS) -Werror -isystem $(PYTHON_INCLUDE) -idirafter /usr/include \
		-idirafter $(KERNEL_HEADERS) $(LIBRARY_SOURCES) $(HOOK_SOURCES) $(if $(EBPF_COMMAND),$(EBPF_SOURCES))
