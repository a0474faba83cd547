# Python 2.7, whose recorder is lent to it by `importtrace run`.

.PHONY: python2

PYTHON2 := $(PYTHONS)/2.7/bin/python
PYTHON2_VENV := $(BUILD)/python2/venv

ci: python2
bench: $(if $(filter python2,$(BENCH)),$(PYTHON2_VENV)/installed)
bench python2: export PYTHON2 := $(PYTHON2)
bench: export PYTHON2_VENV := $(abspath $(PYTHON2_VENV))

# An install with that recorder too. It borrows the test tools of the ordinary environment.
$(PYTHON2_VENV)/installed: private export IMPORTTRACE_PYTHONS := $(PYTHON2)
$(PYTHON2_VENV)/installed: $(PRODUCT) $(BACKEND)/requirements | $(PYTHON2) stage
	$(call install_alone,$(PYTHON))
	echo $(call site_packages,$(VENV)) > $(call site_packages,$(@D))/tools.pth
	@touch $@

python2: $(PYTHON2_VENV)/installed ## Run the tests of Python 2.7; needs micromamba
	$(HEADING)
	$(PYTHON2_VENV)/bin/python -m pytest tests/python2 $(PYTEST_OPTIONS)

# Its C is linted with its own headers.
$(BUILD)/tidy/tracer/hook2/%.c: tracer/hook2/%.c .clang-tidy $(filter %.h,$(C_FILES)) | $(PYTHON2)
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- -isystem $(PYTHONS)/2.7/include/python2.7 -include pyconfig.h \
		$(HOOK2_OPTIONS) $(C_OPTIONS) 2>$@ || { cat $@; exit 1; }
