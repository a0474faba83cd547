# Python 2.7, whose recorder is lent to it by `importtrace run`.

.PHONY: python2 python2-recorder

PYTHON2 := $(PYTHONS)/2.7/bin/python

ci: python2
bench: $(if $(filter python2,$(BENCH)),python2-recorder)
bench: export PYTHON2 := $(PYTHON2)
bench: export PYTHON2_BUILDS := $(abspath $(BUILD))/python2/site

python2-recorder: venv | $(PYTHON2)
	$(MAKE) only-recorder PYTHON=$(PYTHON2) SITE=$(BUILD)/python2/site

python2: python2-recorder ## Run the tests of Python 2.7; needs micromamba
	$(HEADING)
	PYTHON2=$(PYTHON2) IMPORTTRACE_BUILDS=$(abspath $(BUILD))/python2/site \
		$(VENV)/bin/python -m pytest tests/python2 $(PYTEST_OPTIONS)

# Its C is linted with its own headers.
$(BUILD)/tidy/tracer/hook2/%.c: tracer/hook2/%.c .clang-tidy $(filter %.h,$(C_FILES)) | $(PYTHON2)
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- -isystem $(PYTHONS)/2.7/include/python2.7 -include pyconfig.h \
		$(HOOK2_OPTIONS) $(C_OPTIONS) 2>$@ || { cat $@; exit 1; }
