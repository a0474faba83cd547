/* Part of probe.bpf.c: fills the record for each kind of probe point. Each function starts with the
 * cursor on the top frame, and returns whether there is a record to send. */

/* Follows resolve_name in CPython's import.c. */
ONCE int put_package(struct work *work, __u64 globals)
{
    if (!work || !open_dict(work, globals))
        return 0;
    __u64 package = look_up(work, WORD_DUNDER_PACKAGE);
    if (is_set(work, package)) {
        if (!put_str(work, FIELD_PACKAGE, package))
            work->record.flags |= FLAG_BAD_PACKAGE;
        return 0;
    }
    __u64 spec = look_up(work, WORD_DUNDER_SPEC);
    bool has_spec = is_set(work, spec);
    work->record.flags |= has_spec ? FLAG_DUNDER_SPEC : FLAG_DUNDER_NAME;
    if (has_spec)
        open_attributes(work, spec);
    if (is_set(work, look_up(work, has_spec ? WORD_SEARCH_LOCATIONS : WORD_DUNDER_PATH)))
        work->record.flags |= FLAG_PACKAGE;
    return put_str(work, FIELD_PACKAGE, look_up(work, has_spec ? WORD_NAME : WORD_DUNDER_NAME));
}

/* PyImport_Import calls __import__ too, but always in one way. */
INLINE enum via via_of(struct work *work, bool is_from_interpreter)
{
    __u64 globals = work->arguments[1], locals = work->arguments[2], fromlist = work->arguments[3];
    bool is_reifying = work->reifying_frame && work->reifying_frame == work->at.frame;
    work->reifying_frame = 0;
    if (!is_from_interpreter || !work->at.frame ||
        (globals && globals == locals && is_a(work, fromlist, TYPE_IS_LIST) &&
         !member(work, fromlist, SEQUENCE_LENGTH)))
        return VIA_C;
    if (is_reifying && globals == locals)
        return VIA_LAZY;
    if (is_at_statement(work) || (globals && move_past_wrappers(work, globals)))
        return VIA_STATEMENT;
    return VIA_DUNDER_IMPORT;
}

/* The arguments are those of __import__. */
ONCE int on_import(struct work *work, int is_from_interpreter)
{
    if (!work || is_importing_for_itself(work))
        return false;
    work->record.kind = RECORD_IMPORT;
    work->record.value = (__s32)work->arguments[4];
    put_str(work, FIELD_NAME, work->arguments[0]);
    if (work->record.value > 0)
        put_package(work, work->arguments[1]);
    struct cursor caller = work->at;
    work->record.site_frame = caller.frame;
    work->record.via = via_of(work, is_from_interpreter);
    put_site(work);
    work->at = caller;
    put_fromlist(work, work->arguments[3]);
    find_load_around(work);
    return true;
}

INLINE bool on_return(struct work *work, int point, __u64 result)
{
    work->record.kind = RECORD_RETURN;
    work->record.value = point;
    const struct layout *layout = &work->layout;
    __u64 exception = result ? 0 : read_word(work->state + layout->thread_exception);
    if (!exception)
        return true;
    work->record.flags |= FLAG_FAILED;
    put_type_name(work, FIELD_ERROR, exception);
    if (layout->exception_is_pair) {
        /* Until it is caught, an exception from C is only its type and its message. */
        int raised = word_at(member(work, exception, TYPE_NAME));
        exception = read_word(work->state + layout->thread_exception + 8);
        if (raised == WORD_IMPORT_ERROR)
            put_str(work, FIELD_MESSAGE, exception);
    }
    int type = word_of_type(work, exception);
    if (type == WORD_IMPORT_ERROR || type == WORD_SYNTAX_ERROR)
        put_str(work, FIELD_MESSAGE, read_word(exception + layout->exception_fields));
    if (type == WORD_IMPORT_ERROR)
        put_str(work, FIELD_ERROR_NAME, read_word(exception + layout->exception_fields + 8));
    return true;
}

/* The cursor is on _find_spec, and is left on its caller. */
INLINE void put_search(struct work *work)
{
    move_up(work);
    work->record.search = work->at.frame;
    if (work->at.function == WORD_FIND_AND_LOAD_UNLOCKED)
        work->record.flags |= FLAG_LOADING;
}

INLINE bool on_finder(struct work *work)
{
    work->record.kind = RECORD_FINDER;
    put_str(work, FIELD_NAME, local(work, LOCAL_NAME));
    put_type_name(work, FIELD_TYPE, local(work, LOCAL_FINDER));
    bool is_first = !local(work, LOCAL_SPEC);
    put_search(work);
    if (!is_first) {
        identify_greenlet(work);
        return true;
    }
    work->record.flags |= FLAG_FIRST;
    move_to_site(work);
    work->record.site_frame = work->at.frame;
    put_str(work, FIELD_ASKED, work->asked);
    put_site(work);
    if (work->record.via == VIA_UNKNOWN && is_at_statement(work))
        work->record.via = VIA_STATEMENT;
    find_load_around(work);
    return true;
}

/* A module's lock is freed when its load ends, unless something else still holds on to it. */
INLINE bool on_lock_freed(struct work *work)
{
    __u64 name = local(work, LOCAL_CALLBACK_NAME);
    __u64 interpreter = read_word(work->state + work->layout.thread_interpreter);
    work->record.kind = RECORD_LOAD_END;
    put_str(work, FIELD_NAME, name);
    if (open_dict(work, read_word(interpreter + work->layout.interpreter_modules)))
        work->record.flags |= contains(work, name);
    identify_greenlet(work);
    return true;
}

/* _find_spec holds the global import lock around each call of a finder. */
INLINE bool on_lock(struct work *work)
{
    if (work->at.function == WORD_LOCK_CALLBACK)
        return on_lock_freed(work);
    return work->at.function == WORD_ENTER && move_up(work) &&
           work->at.function == WORD_FIND_SPEC && on_finder(work);
}

ONCE int put_spec(struct work *work, __u64 spec)
{
    if (!work || !is_set(work, spec))
        return 0;
    open_attributes(work, spec);
    put_type_name(work, FIELD_TYPE, look_up(work, WORD_LOADER));
    put_str(work, FIELD_PATH, look_up(work, WORD_ORIGIN));
    if (is_set(work, look_up(work, WORD_SEARCH_LOCATIONS)))
        work->record.flags |= FLAG_PACKAGE;
    return 0;
}

ONCE int on_unlock(struct work *work)
{
    if (!work || work->at.function != WORD_EXIT)
        return false;
    __u64 raised = local(work, LOCAL_EXCEPTION_TYPE);
    if (!move_up(work) || work->at.function != WORD_FIND_SPEC)
        return false;
    work->record.kind = RECORD_FINDER_END;
    __u64 spec = local(work, LOCAL_SPEC);
    if (put_type_name(work, FIELD_ERROR, raised)) {
        work->record.flags |= FLAG_FAILED;
    } else if (is_set(work, spec)) {
        work->record.flags |= FLAG_SUCCEEDED;
        put_spec(work, spec);
    } else if (!spec) {
        work->record.flags |= FLAG_FIRST;
    }
    put_search(work);
    identify_greenlet(work);
    return true;
}

/* exec() runs a module's body if a loader called it, directly or through importlib's wrapper. */
INLINE bool put_body(struct work *work)
{
    if (work->at.function == WORD_CALL_WITH_FRAMES_REMOVED)
        move_up(work);
    int function = any_function(work);
    if (function == WORD_EXEC_MODULE)
        work->record.flags |= FLAG_EXEC_MODULE;
    else if (function != WORD_LOAD_MODULE)
        return false;
    if (work->arguments[2] >= 2 && open_dict(work, read_word(work->arguments[1] + 8))) {
        put_str(work, FIELD_NAME, look_up(work, WORD_DUNDER_NAME));
        put_spec(work, look_up(work, WORD_DUNDER_SPEC));
    }
    return true;
}

/* importlib's wrapper holds the argument: a spec to create a module from, or a module to run. */
ONCE int put_extension(struct work *work, int point)
{
    if (!work || work->at.function != WORD_CALL_WITH_FRAMES_REMOVED)
        return 0;
    __u64 spec = read_word(local(work, LOCAL_ARGUMENTS) + work->layout.tuple_items);
    if (point == POINT_INITIALISE) {
        open_dict(work, member(work, spec, MODULE_DICT));
        spec = look_up(work, WORD_DUNDER_SPEC);
    }
    open_attributes(work, spec);
    put_str(work, FIELD_NAME, look_up(work, WORD_NAME));
    return put_spec(work, spec);
}

ONCE int on_step(struct work *work, int point)
{
    if (!work || !(point == POINT_BODY ? put_body(work) : work->at.in_importlib))
        return false;
    work->record.kind = RECORD_STEP;
    work->record.value = point;
    if (work->at.function == WORD_GET_DATA)
        put_str(work, FIELD_PATH, local(work, LOCAL_PATH));
    if (point == POINT_CREATE || point == POINT_INITIALISE)
        put_extension(work, point);
    find_load_around(work);
    return true;
}
