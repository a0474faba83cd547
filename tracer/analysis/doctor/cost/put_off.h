/* The advice for work that a module does as it loads. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_COST_PUT_OFF_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_COST_PUT_OFF_H

#include "analysis/doctor/doctor.h"

/* `work` is a noun, such as "call". */
const char *advice_to_put_off(struct doctor *doctor, const struct span *module, const char *work);

#endif
