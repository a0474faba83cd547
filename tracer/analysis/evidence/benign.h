/* Whether a caught error is one that a healthy program has. The summary and `doctor` both ask. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_BENIGN_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_BENIGN_H

#include "analysis/owner.h"

/* An error that made a module fail, and was then caught. */
struct caught_error {
    const struct span *top;    /* the outermost span that failed with it */
    const struct span *broken; /* the outermost module that failed with it */
    enum owner owner;          /* of that module */
    const struct span *raised; /* the module that raised it, or NULL if an import did */
    const char *type;          /* or NULL */
    bool lacks_module, lacks_name;
};

/* True for an optional part of a library that lacks a dependency or a platform, as when dateutil.tz
 * tries dateutil.tz.win on Linux. */
bool caught_error_is_benign(const struct caught_error *error);

/* pytest.skip and unittest.SkipTest at the top of a test file. `type` may be NULL. */
bool error_skips_tests(const char *type);

#endif
