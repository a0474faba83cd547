# A wheel is built once and runs on every patch release of its minor version, whose internals differ.

.PHONY: patch-releases
ci: patch-releases

PATCHED_VERSIONS ?= 3.10 3.11 3.12 3.13 3.14 3.14t 3.15
FIRST_RELEASES := $(BUILD)/first-releases
PATCH_VENVS := $(foreach folder,$(FIRST_RELEASES) $(BUILD)/matrix,$(PATCHED_VERSIONS:%=$(folder)/%))
PATCH_TESTS := wrapped_import or stock_interpreter or used_sibling or \
	(test_case and (recursion-error or threads-contend or fromlist-and-star))
first_python = $(PYTHONS)/$(if $(filter %t,$(1)),$(1:t=.0t),$(1).0)/bin/python

# The first release gets the files that were built on the newest.
$(FIRST_RELEASES)/%/installed: $(BUILD)/matrix/%/installed \
	| $(foreach version,$(PATCHED_VERSIONS),$(call first_python,$(version)))
	$(call first_python,$*) -m venv --clear --without-pip $(@D)
	cp -r $(call site_packages,$(<D))/*importtrace* $(call site_packages,$(@D))
	@touch $@

patch-releases: ## Run one build of the recorder on the first and the newest release of each Python
patch-releases: venv $(PATCH_VENVS:%=%/installed)
	$(HEADING)
	MATRIX_VENVS="$(abspath $(PATCH_VENVS))" $(VENV)/bin/python $(PYTEST) -m matrix -k '$(PATCH_TESTS)' \
		$(RECORDER_TESTS) $(PYTEST_OPTIONS)
