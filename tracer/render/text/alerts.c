#include "render/text/alerts.h"

enum {
    MOST_ALERTS = 5
};

void print_alerts(struct output *out, const struct alerts *alerts)
{
    for (size_t i = 0; i < alerts->count && i < MOST_ALERTS; i++) {
        const struct alert *alert = alerts->items[i];
        print_line(out, alert->incomplete ? STYLE_ERROR : STYLE_WARNING, "%s",
                   alert_headline(&out->arena, alert));
        if (alert->detail)
            print_wrapped(out, STYLE_PLAIN, "  ", alert->detail);
    }
    if (alerts->count > MOST_ALERTS)
        print_line(out, STYLE_DIM, "... and %zu more, which --json lists",
                   alerts->count - MOST_ALERTS);
    if (alerts->count)
        print_newline(out);
}
