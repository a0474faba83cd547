# The recorder for Python 2.7: this folder, and the files of tracer/hook that need no Python 3.
# Run `make python2` after changing one of those.

HOOK2_SOURCES := $(call c_files_in,tracer/hook2 tracer/hook/children) $(patsubst %,tracer/hook/%.c, \
	callers forks hits known_modules metadata process_name recorder registered secrets settings \
	site usage warnings intercept/exits intercept/privileges \
	spans/attempt spans/fromlist spans/import_span spans/spans)
# Python 2.7's own macros break the rule on aliasing.
HOOK2_OPTIONS := -fno-strict-aliasing -include hook2/compat/api.h
