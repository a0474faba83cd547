/* Every diagnosis, as ROW(kind of finding, its name in reports, file, rank).
 *
 * The file defines `const struct diagnosis FILE_diagnosis`. An error is offered to each `explain`
 * from the lowest rank up, so a particular cause ranks below a general one; the rank is 0 where
 * there is no `explain`. Scans and checks run in the order of the rows, which is also the order of
 * equally serious findings on one span. KIND is a kind that another row's diagnosis reports. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_TABLE_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_TABLE_H

#define DIAGNOSES(ROW, KIND)                                                                       \
    ROW(FINDING_RELATIVE_IN_MAIN, "relative-in-main", relative, 100)                               \
    KIND(FINDING_BEYOND_TOP_LEVEL, "beyond-top-level")                                             \
    KIND(FINDING_IMPLICIT_RELATIVE, "implicit-relative")                                           \
    ROW(FINDING_NOT_A_PACKAGE, "not-a-package", not_a_package, 800)                                \
    ROW(FINDING_NOT_FOUND, "not-found", not_found, 900)                                            \
    ROW(FINDING_MISSING_NAME, "not-found", missing_name, 1000)                                     \
    ROW(FINDING_UNIMPORTED, "not-found", unimported, 700)                                          \
    ROW(FINDING_CIRCULAR, "circular", circular, 300)                                               \
    ROW(FINDING_SHADOWED, "shadowed", shadowed, 200)                                               \
    ROW(FINDING_HIDDEN, "shadowed", hidden, 600)                                                   \
    ROW(FINDING_LOADED_TWICE, "loaded-twice", loaded_twice, 0)                                     \
    ROW(FINDING_MISSING_INIT_FUNCTION, "missing-init-function", init_function, 400)                \
    ROW(FINDING_FOREIGN_EXTENSION, "not-found", foreign_extension, 210)                            \
    ROW(FINDING_ZIPPED_EXTENSION, "zipped-extension", zipped_extension, 215)                       \
    ROW(FINDING_WRONG_FORMAT, "foreign-extension", wrong_format, 410)                              \
    ROW(FINDING_MISSING_LIBRARY, "missing-library", missing_library, 420)                          \
    ROW(FINDING_LOAD_ORDER, "library-order", load_order, 430)                                      \
    ROW(FINDING_OLD_LIBRARY, "old-library", old_library, 440)                                      \
    ROW(FINDING_UNDEFINED_SYMBOL, "undefined-symbol", undefined_symbol, 450)                       \
    ROW(FINDING_REFUSED_LIBRARY, "refused-library", refused_library, 415)                          \
    ROW(FINDING_ABI_MISMATCH, "abi-mismatch", abi, 460)                                            \
    ROW(FINDING_CRASH, "crash", crash, 0)                                                          \
    ROW(FINDING_OVERLAP, "shared-files", overlap, 240)                                             \
    ROW(FINDING_DAMAGED, "damaged-install", damaged, 245)                                          \
    ROW(FINDING_NAMESAKE, "project-name", namesake, 255)                                           \
    ROW(FINDING_NO_METADATA, "missing-metadata", no_metadata, 880)                                 \
    ROW(FINDING_OTHER_COPY, "version-mismatch", other_copy, 840)                                   \
    ROW(FINDING_LEFTOVERS, "leftovers", leftovers, 250)                                            \
    ROW(FINDING_NAMESPACE, "split-namespace", namespace, 190)                                      \
    ROW(FINDING_EDITABLE, "editable", editable, 220)                                               \
    ROW(FINDING_PROJECT_NAME, "project-name", project_name, 850)                                   \
    ROW(FINDING_VERSIONS, "version-mismatch", versions, 870)                                       \
    ROW(FINDING_STANDARD_LIBRARY, "not-found", standard_library, 860)                              \
    ROW(FINDING_BAD_BYTECODE, "bad-bytecode", bad_bytecode, 650)                                   \
    ROW(FINDING_EVICTED, "loaded-twice", evicted, 175)                                             \
    ROW(FINDING_REBOUND, "hidden-submodule", rebound, 660)                                         \
    ROW(FINDING_WRONG_HIT, "already-imported", wrong_hit, 180)                                     \
    KIND(FINDING_REQUIREMENT, "missing-requirement")                                               \
    ROW(FINDING_LEGACY_FINDER, "legacy-finder", legacy_finder, 500)                                \
    KIND(FINDING_SWALLOWED_ERROR, "swallowed-error")                                               \
    ROW(FINDING_RAISED, "raised", raised, 9999)                                                    \
    ROW(FINDING_FORK, "fork-during-import", fork, 110)                                             \
    ROW(FINDING_DEADLOCK, "deadlock", deadlock, 120)                                               \
    ROW(FINDING_THREAD_RACE, "thread-race", thread_race, 130)                                      \
    ROW(FINDING_NO_MAIN_GUARD, "no-main-guard", spawn, 140)                                        \
    ROW(FINDING_EXEC, "untraced-exec", exec, 0)                                                    \
    ROW(FINDING_PICKLE, "pickle", pickle, 170)                                                     \
    KIND(FINDING_PICKLE_MODULE, "not-found")                                                       \
    ROW(FINDING_WRONG_MOMENT, "wrong-moment", wrong_moment, 145)                                   \
    ROW(FINDING_INSPECTION, "woken-by-inspection", inspection, 160)                                \
    ROW(FINDING_MODULE_GETATTR, "module-getattr", module_getattr, 165)                             \
    ROW(FINDING_STALE_BYTECODE, "stale-bytecode", bytecode, 0)                                     \
    ROW(FINDING_SLOW_SEARCH, "slow-search", slow_search, 0)                                        \
    ROW(FINDING_SIDE_EFFECT, "side-effect", side_effects, 0)                                       \
    ROW(FINDING_SLOW_BODY, "slow-body", slow_body, 0)                                              \
    ROW(FINDING_LAZY_DEFEATED, "lazy-defeated", lazy, 0)                                           \
    ROW(FINDING_MISSING_INIT, "not-found", missing_init, 185)                                      \
    ROW(FINDING_PORT_CHANGES, "port-changes-module", implicit_imports, 0)                          \
    KIND(FINDING_PORT_BREAKS, "port-breaks")                                                       \
    ROW(FINDING_UNEXPLAINED, "unexplained", unexplained, 0)

#endif
