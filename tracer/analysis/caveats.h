/* What a trace dropped, estimated or could not see. */
#ifndef IMPORTTRACE_ANALYSIS_CAVEATS_H
#define IMPORTTRACE_ANALYSIS_CAVEATS_H

#include "analysis/profile.h"
#include "base/notes.h"

/* Adds a note for each. */
void caveats_add(struct notes *notes, const struct profile *profile, bool has_hits);

#endif
