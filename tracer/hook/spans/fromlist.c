#include "hook/spans/fromlist.h"

#include "hook/peek.h"

enum binding {
    BINDING_ATTRIBUTE,
    BINDING_SUBMODULE,
    BINDING_MISSING
};

static enum binding classify(PyObject *module, const struct request *request, PyObject *name)
{
    if (!name || !PyUnicode_CheckExact(name))
        return BINDING_ATTRIBUTE;
    OWNED value = dict_item(peek_namespace(module), name);
    if (value && !is_module_object(value))
        return BINDING_ATTRIBUTE;
    /* A submodule that is still loading is not yet an attribute, but the statement finds it. */
    OWNED module_name = resolve(request);
    OWNED full_name = name_in_package(module_name, name);
    OWNED submodule = dict_item(PyImport_GetModuleDict(), full_name);
    if (submodule && (!value || value == submodule))
        return BINDING_SUBMODULE;
    return value || peek_has_method(module, name) ? BINDING_ATTRIBUTE : BINDING_MISSING;
}

/* Writes the names with that binding, and gives whether any had another that is not plain. */
static bool write_names(struct writer *writer, enum key key, enum binding wanted, PyObject *module,
                        const struct request *request, PyObject *names)
{
    bool any = false, others = false;
    for (Py_ssize_t i = 0; i < peek_length(names); i++) {
        OWNED name = peek_item(names, i);
        enum binding binding = classify(module, request, name);
        others |= binding != wanted && binding != BINDING_ATTRIBUTE;
        if (binding != wanted)
            continue;
        if (!any)
            writer_list(writer, key);
        any = true;
        writer_item(writer, peek_text(name));
    }
    if (any)
        writer_list_done(writer);
    return others;
}

bool fromlist_write_outcome(struct writer *writer, PyObject *module, const struct request *request,
                            PyObject *fromlist, bool binds_names)
{
    PyObject *namespace = peek_namespace(module);
    OWNED first = peek_item(fromlist, 0);
    if (!namespace || !first)
        return false;
    bool star = peek_equals(first, TEXT("*"));
    OWNED path = star ? dict_item(namespace, NAME("__path__")) : NULL;
    OWNED names = !star ? Py_NewRef(fromlist) : path ? dict_item(namespace, NAME("__all__")) : NULL;
    if (!write_names(writer, KEY_SUBMODULES, BINDING_SUBMODULE, module, request, names))
        return false;
    /* A module that computes attributes may yet supply the name. */
    OWNED computes = dict_item(namespace, NAME("__getattr__"));
    if (!binds_names || star || computes || !PyModule_CheckExact(module))
        return false;
    write_names(writer, KEY_MISSING, BINDING_MISSING, module, request, names);
    return true;
}
