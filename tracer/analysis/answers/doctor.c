#include "analysis/answers/doctor.h"

struct doctor_answer doctor_answer(const struct analysis *analysis, const struct findings *findings,
                                   bool all)
{
    return (struct doctor_answer){overview_of(analysis), findings,
                                  findings->count - (all ? 0 : findings->counts[SEVERITY_BENIGN]),
                                  NULL};
}
