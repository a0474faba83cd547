/* The crashes and gaps with which every command starts. */
#ifndef IMPORTTRACE_RENDER_TEXT_ALERTS_H
#define IMPORTTRACE_RENDER_TEXT_ALERTS_H

#include "analysis/evidence/alerts.h"
#include "base/output.h"

/* With a blank line after them, if there are any. */
void print_alerts(struct output *out, const struct alerts *alerts);

#endif
