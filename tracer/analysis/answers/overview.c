#include "analysis/answers/overview.h"

#include "analysis/activity.h"
#include "analysis/uses/uses.h"

struct overview overview_of(const struct analysis *analysis)
{
    return (struct overview){.analysis = analysis,
                             .threads = activity_of(&analysis->profile)->threads,
                             .is_log = analysis_is_log(analysis),
                             .has_hits = analysis_has_hits(analysis),
                             .has_uses = uses_recorded(analysis)};
}
