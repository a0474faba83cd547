/* Part of probe.bpf.c: fills the record for each kind of probe point. Each function starts with the
 * cursor on the top frame, and returns whether there is a record to send. */

/* Follows resolve_name in CPython's import.c. */
GLOBAL int put_package(struct thread *self, __u64 globals)
{
    if (!self || !open_dict(self, globals))
        return 0;
    __u64 package = look_up(self, WORD_DUNDER_PACKAGE);
    if (is_set(self, package)) {
        if (!put_str(self, FIELD_PACKAGE, package))
            self->record.flags |= FLAG_BAD_PACKAGE;
        return 0;
    }
    __u64 spec = look_up(self, WORD_DUNDER_SPEC);
    bool has_spec = is_set(self, spec);
    self->record.flags |= has_spec ? FLAG_DUNDER_SPEC : FLAG_DUNDER_NAME;
    if (has_spec)
        open_attributes(self, spec);
    if (is_set(self, look_up(self, has_spec ? WORD_SEARCH_LOCATIONS : WORD_DUNDER_PATH)))
        self->record.flags |= FLAG_PACKAGE;
    return put_str(self, FIELD_PACKAGE, look_up(self, has_spec ? WORD_NAME : WORD_DUNDER_NAME));
}

/* Tells how an import was made. PyImport_Import, from C, calls __import__ too, but always with the
 * same globals and locals and an empty list as the fromlist. */
INLINE enum via via_of(struct thread *self, bool is_from_interpreter)
{
    __u64 globals = self->arguments[1], locals = self->arguments[2], fromlist = self->arguments[3];
    bool is_reifying = self->reifying_frame && self->reifying_frame == self->at.frame;
    self->reifying_frame = 0;
    if (!is_from_interpreter || !self->at.frame ||
        (globals && globals == locals && is_a(self, fromlist, TYPE_IS_LIST) &&
         !member(self, fromlist, SEQUENCE_LENGTH)))
        return VIA_C;
    if (is_reifying && globals == locals)
        return VIA_LAZY;
    if (is_at_statement(self) || (globals && move_past_wrappers(self, globals)))
        return VIA_STATEMENT;
    return VIA_DUNDER_IMPORT;
}

/* The arguments are those of __import__. */
GLOBAL int on_import(struct thread *self, int is_from_interpreter)
{
    if (!self || is_importing_for_itself(self))
        return false;
    self->record.kind = RECORD_IMPORT;
    self->record.value = (__s32)self->arguments[4];
    put_str(self, FIELD_NAME, self->arguments[0]);
    if (self->record.value > 0)
        put_package(self, self->arguments[1]);
    struct cursor caller = self->at;
    self->record.site_frame = caller.frame;
    self->record.via = via_of(self, is_from_interpreter);
    put_site(self);
    self->at = caller;
    put_fromlist(self, self->arguments[3]);
    find_load_around(self);
    return true;
}

INLINE bool on_return(struct thread *self, int point, __u64 result)
{
    self->record.kind = RECORD_RETURN;
    self->record.value = point;
    const struct layout *layout = &self->layout;
    __u64 exception = result ? 0 : read_word(self->state + layout->thread_exception);
    if (!exception)
        return true;
    self->record.flags |= FLAG_FAILED;
    put_type_name(self, FIELD_ERROR, exception);
    if (layout->exception_is_pair) {
        /* Until it is caught, an exception from C is only its type and its message. */
        int raised = word_at(member(self, exception, TYPE_NAME));
        exception = read_word(self->state + layout->thread_exception + 8);
        if (raised == WORD_IMPORT_ERROR)
            put_str(self, FIELD_MESSAGE, exception);
    }
    int type = word_of_type(self, exception);
    if (type == WORD_IMPORT_ERROR || type == WORD_SYNTAX_ERROR)
        put_str(self, FIELD_MESSAGE, read_word(exception + layout->exception_fields));
    if (type == WORD_IMPORT_ERROR)
        put_str(self, FIELD_ERROR_NAME, read_word(exception + layout->exception_fields + 8));
    return true;
}

/* The cursor is on _find_spec, and is left on its caller. */
INLINE void put_search(struct thread *self)
{
    move_up(self);
    self->record.search = self->at.frame;
    if (self->at.function == WORD_FIND_AND_LOAD_UNLOCKED)
        self->record.flags |= FLAG_LOADING;
}

INLINE bool on_finder(struct thread *self)
{
    self->record.kind = RECORD_FINDER;
    put_str(self, FIELD_NAME, local(self, LOCAL_NAME));
    put_type_name(self, FIELD_TYPE, local(self, LOCAL_FINDER));
    bool is_first = !local(self, LOCAL_SPEC);
    put_search(self);
    if (!is_first) {
        identify_greenlet(self);
        return true;
    }
    self->record.flags |= FLAG_FIRST;
    move_to_site(self);
    self->record.site_frame = self->at.frame;
    put_str(self, FIELD_ASKED, self->asked);
    put_site(self);
    if (self->record.via == VIA_UNKNOWN && is_at_statement(self))
        self->record.via = VIA_STATEMENT;
    find_load_around(self);
    return true;
}

/* A module's lock is freed when its load ends, unless something else still holds on to it. */
INLINE bool on_lock_freed(struct thread *self)
{
    __u64 name = local(self, LOCAL_CALLBACK_NAME);
    __u64 interpreter = read_word(self->state + self->layout.thread_interpreter);
    self->record.kind = RECORD_LOAD_END;
    put_str(self, FIELD_NAME, name);
    if (open_dict(self, read_word(interpreter + self->layout.interpreter_modules)))
        self->record.flags |= contains(self, name);
    identify_greenlet(self);
    return true;
}

/* _find_spec holds the global import lock around each call of a finder. */
INLINE bool on_lock(struct thread *self)
{
    if (self->at.function == WORD_LOCK_CALLBACK)
        return on_lock_freed(self);
    return self->at.function == WORD_ENTER && move_up(self) &&
           self->at.function == WORD_FIND_SPEC && on_finder(self);
}

GLOBAL int put_spec(struct thread *self, __u64 spec)
{
    if (!self || !is_set(self, spec))
        return 0;
    open_attributes(self, spec);
    put_type_name(self, FIELD_TYPE, look_up(self, WORD_LOADER));
    put_str(self, FIELD_PATH, look_up(self, WORD_ORIGIN));
    if (is_set(self, look_up(self, WORD_SEARCH_LOCATIONS)))
        self->record.flags |= FLAG_PACKAGE;
    return 0;
}

GLOBAL int on_unlock(struct thread *self)
{
    if (!self || self->at.function != WORD_EXIT)
        return false;
    __u64 raised = local(self, LOCAL_EXCEPTION_TYPE);
    if (!move_up(self) || self->at.function != WORD_FIND_SPEC)
        return false;
    self->record.kind = RECORD_FINDER_END;
    __u64 spec = local(self, LOCAL_SPEC);
    if (put_type_name(self, FIELD_ERROR, raised)) {
        self->record.flags |= FLAG_FAILED;
    } else if (is_set(self, spec)) {
        self->record.flags |= FLAG_SUCCEEDED;
        put_spec(self, spec);
    } else if (!spec) {
        self->record.flags |= FLAG_FIRST;
    }
    put_search(self);
    identify_greenlet(self);
    return true;
}

/* exec() runs a module's body if a loader called it, directly or through importlib's wrapper. */
INLINE bool put_body(struct thread *self)
{
    if (self->at.function == WORD_CALL_WITH_FRAMES_REMOVED)
        move_up(self);
    int function = any_function(self);
    if (function == WORD_EXEC_MODULE)
        self->record.flags |= FLAG_EXEC_MODULE;
    else if (function != WORD_LOAD_MODULE)
        return false;
    if (self->arguments[2] >= 2 && open_dict(self, read_word(self->arguments[1] + 8))) {
        put_str(self, FIELD_NAME, look_up(self, WORD_DUNDER_NAME));
        put_spec(self, look_up(self, WORD_DUNDER_SPEC));
    }
    return true;
}

/* importlib's wrapper holds the argument: a spec to create a module from, or a module to run. */
GLOBAL int put_extension(struct thread *self, int point)
{
    if (!self || self->at.function != WORD_CALL_WITH_FRAMES_REMOVED)
        return 0;
    __u64 spec = read_word(local(self, LOCAL_ARGUMENTS) + self->layout.tuple_items);
    if (point == POINT_INITIALISE) {
        open_dict(self, member(self, spec, MODULE_DICT));
        spec = look_up(self, WORD_DUNDER_SPEC);
    }
    open_attributes(self, spec);
    put_str(self, FIELD_NAME, look_up(self, WORD_NAME));
    return put_spec(self, spec);
}

GLOBAL int on_step(struct thread *self, int point)
{
    if (!self || !(point == POINT_BODY ? put_body(self) : self->at.in_importlib))
        return false;
    self->record.kind = RECORD_STEP;
    self->record.value = point;
    if (self->at.function == WORD_GET_DATA)
        put_str(self, FIELD_PATH, local(self, LOCAL_PATH));
    if (point == POINT_CREATE || point == POINT_INITIALISE)
        put_extension(self, point);
    find_load_around(self);
    return true;
}
