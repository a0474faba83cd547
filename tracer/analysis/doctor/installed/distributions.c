#include "analysis/doctor/installed/distributions.h"

#include <ctype.h>

#include "analysis/doctor/helper.h"

static void read_lists(struct doctor *doctor, const cJSON *reply, struct distribution *into)
{
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(reply, "requirements"))
    {
        struct requirement requirement = {.name = reply_text(doctor, item, "name"),
                                          .text = reply_text(doctor, item, "text"),
                                          .argument = reply_text(doctor, item, "argument"),
                                          .extra = reply_text(doctor, item, "extra"),
                                          .is_direct = reply_flag(item, "is_direct"),
                                          .is_unmet = reply_flag(item, "is_unmet")};
        ARENA_APPEND(doctor->arena, into->requirements, into->requirement_count, requirement);
    }
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(reply, "entry_points"))
    {
        struct declared_entry_point entry = {.group = reply_text(doctor, item, "group"),
                                             .name = reply_text(doctor, item, "name"),
                                             .value = reply_text(doctor, item, "value"),
                                             .module = reply_text(doctor, item, "module")};
        ARENA_APPEND(doctor->arena, into->entry_points, into->entry_point_count, entry);
    }
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(reply, "files"))
    {
        struct installed_file file = {.path = reply_text(doctor, item, "path"),
                                      .hash = reply_text(doctor, item, "hash"),
                                      .size = reply_number(item, "size")};
        ARENA_APPEND(doctor->arena, into->files, into->file_count, file);
    }
}

static struct distribution read_distribution(struct doctor *doctor, const cJSON *reply)
{
    struct distribution found = {.name = reply_text(doctor, reply, "name"),
                                 .version = reply_text(doctor, reply, "version"),
                                 .info = reply_text(doctor, reply, "info"),
                                 .installer = reply_text(doctor, reply, "installer"),
                                 .other_python = reply_text(doctor, reply, "other_python"),
                                 .from_index = reply_flag(reply, "from_index"),
                                 .source = reply_text(doctor, reply, "source"),
                                 .folder = reply_text(doctor, reply, "folder"),
                                 .reinstall = reply_text(doctor, reply, "reinstall"),
                                 .editable = reply_flag(reply, "editable"),
                                 .top_level = reply_texts(doctor, reply, "top_level")};
    found.title = FORMAT(doctor, "%s %s", found.name, found.version);
    found.root = path_folder(doctor->arena, found.info);
    read_lists(doctor, reply, &found);
    return found;
}

static void add_metadata_in(struct doctor *doctor, cJSON *metadata, struct path_entry entry)
{
    for (size_t i = 0; entry.names && i < entry.names->count; i++) {
        const char *name = entry.names->items[i];
        /* pip puts a tilde on what it is about to remove. */
        if (TEXT_IS_ONE_OF(name_tail(name), "dist-info/", "egg-info/") && *name != '~')
            cJSON_AddItemToArray(metadata,
                                 cJSON_CreateString(path_from(doctor->arena, entry.folder, name)));
    }
}

/* Most changes to sys.path bring no metadata, so equal requests share an answer. */
static struct distributions *ask_about(struct doctor *doctor, cJSON *request)
{
    char *text = memory_checked(cJSON_PrintUnformatted(request));
    struct lookup_key key = {.second = doctor_key(doctor, text)};
    cJSON_free(text);
    struct distributions *found = lookup_get(&doctor->distributions, key);
    if (found || !cJSON_GetObjectItem(request, "metadata")->child) {
        cJSON_Delete(request);
        return found ? found : arena_array(doctor->arena, 1, sizeof *found);
    }
    found = arena_array(doctor->arena, 1, sizeof *found);
    cJSON *item, *reply = helper_ask(doctor, request);
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(reply, "distributions"))
    {
        struct distribution distribution = read_distribution(doctor, item);
        ARENA_APPEND(doctor->arena, found->items, found->count, distribution);
    }
    cJSON_Delete(reply);
    lookup_put(&doctor->distributions, key, found);
    return found;
}

const struct distributions *distributions_at(struct doctor *doctor, const struct span *span)
{
    const struct search_path *path = search_path_at(doctor, span);
    struct distributions *found = lookup_get(&doctor->distributions, lookup_key_of(path));
    if (found)
        return found;
    cJSON *request = helper_request("distributions");
    cJSON_AddStringToObject(request, "python",
                            arg_text_or(process_of(span)->header, KEY_PYTHON, ""));
    cJSON *metadata = cJSON_AddArrayToObject(request, "metadata");
    for (size_t i = 0; i < path->count; i++)
        if (search_path_index(path, path->entries[i].folder) == i)
            add_metadata_in(doctor, metadata, path->entries[i]);
    found = ask_about(doctor, request);
    lookup_put(&doctor->distributions, lookup_key_of(path), found);
    return found;
}

static int folded(char letter)
{
    return letter == '_' || letter == '.' ? '-' : tolower((unsigned char)letter);
}

bool is_same_project(const char *left, const char *right)
{
    for (; *left && folded(*left) == folded(*right); left++)
        right++;
    return !*left && !*right;
}

const struct distribution *distribution_named(struct doctor *doctor, const struct span *span,
                                              const char *name)
{
    const struct distributions *all = distributions_at(doctor, span);
    for (size_t i = 0; i < all->count; i++)
        if (is_same_project(all->items[i].name, name))
            return &all->items[i];
    return NULL;
}

const struct installed_file *record_entry(const struct distribution *distribution, const char *file)
{
    const char *below = file ? path_below(distribution->root, file) : NULL;
    for (size_t i = 0; below && i < distribution->file_count; i++) {
        const char *rest = text_after(distribution->files[i].path, below);
        if (rest && (!*rest || *rest == '/'))
            return &distribution->files[i];
    }
    return NULL;
}

const struct distribution *distribution_of(struct doctor *doctor, const struct span *span,
                                           const char *file)
{
    const struct distributions *all = distributions_at(doctor, span);
    for (size_t i = 0; i < all->count; i++)
        if (record_entry(&all->items[i], file))
            return &all->items[i];
    return NULL;
}

const struct distribution *distribution_of_module(struct doctor *doctor, const struct span *module)
{
    const char *file = module ? absolute_at(doctor, module, origin_of(module)) : NULL;
    if (!file || !strchr(origin_of(module), '/'))
        return NULL;
    const struct distribution *owner = distribution_of(doctor, module, file);
    /* An extension that was built in place is not listed, though its package is. */
    return owner || !arg_is(module->args, KEY_KIND, KIND_EXTENSION)
               ? owner
               : distribution_of(
                     doctor, module,
                     FORMAT(doctor, "%s/__init__.py", path_folder(doctor->arena, file)));
}

const struct distribution *distribution_declaring(struct doctor *doctor, const struct span *span,
                                                  const char *module,
                                                  const struct declared_entry_point **entry_point)
{
    const struct distributions *all = distributions_at(doctor, span);
    for (size_t i = 0; i < all->count; i++)
        for (size_t k = 0; k < all->items[i].entry_point_count; k++)
            if (strcmp(all->items[i].entry_points[k].module, module) == 0) {
                *entry_point = &all->items[i].entry_points[k];
                return &all->items[i];
            }
    return NULL;
}

const struct requirement *requirement_on(const struct distribution *asker,
                                         const struct distribution *provider)
{
    const struct requirement *found = NULL;
    for (size_t i = 0; i < asker->requirement_count; i++) {
        const struct requirement *wanted = &asker->requirements[i];
        if (!wanted->extra && is_same_project(wanted->name, provider->name) &&
            (!found || (wanted->is_unmet && !found->is_unmet)))
            found = wanted;
    }
    return found;
}
