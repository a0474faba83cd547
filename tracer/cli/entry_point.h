/* An installed program is its user's own code as much as one in a checkout is. */
#ifndef IMPORTTRACE_CLI_ENTRY_POINT_H
#define IMPORTTRACE_CLI_ENTRY_POINT_H

#include "analysis/profile.h"

/* Makes the user the owner of the distribution that holds the script or `-m` module that was run.
 * Where its list of files is not at hand, the entry point's package stands for it. */
void entry_point_adopt(const struct profile *profile);

#endif
