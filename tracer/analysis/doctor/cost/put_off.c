#include "analysis/doctor/cost/put_off.h"

const char *advice_to_put_off(struct doctor *doctor, const struct span *module, const char *work)
{
    if (origin_owner(module) == OWNER_USER)
        return FORMAT(
            doctor, "Move the %s into a function that runs when its result is first needed.", work);
    for (const struct span *import = module; (import = span_enclosing(import, CATEGORY_IMPORT));)
        if (site_owner(import) == OWNER_USER && words_site(doctor->arena, import))
            return FORMAT(doctor, "To put it off, move `%s` at %s into the function that needs it.",
                          words_import(doctor->arena, import), words_site(doctor->arena, import));
    return "Only the library can avoid it.";
}
