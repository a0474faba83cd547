"""The lint that holds the sources to their layout must refuse each kind of breach."""

import sys

import pytest

from support.installs import ROOT, run, write_files

SOUND = {
    "tracer/base/text.h": "",
    "tracer/base/output.h": "",
    "tracer/trace/model.h": '#include "base/text.h"',
    "tracer/analysis/profile.h": '#include "trace/model.h"',
    "tracer/analysis/plan.h": "struct plan {\n    int steps;\n};\nconst struct plan *plan(int);",
    "tracer/analysis/describe.h": "const char *words_site(int);",
    "tracer/render/svg.c": "static struct box *plan(void);",
    "tracer/render/text.c": (
        '#include "analysis/plan.h"\n/* plan(1) */\n'
        'void show(struct plan *p) { print("plan(2)", words_site(answer->plan)); }'
    ),
    "tracer/analysis/profile.c": '#include "analysis/profile.h"',
    "tracer/hook/compat/frames.c": "#if PY_VERSION_HEX > 0",
    "tracer/cli/command.h": '#include "analysis/profile.h"',
    "ebpf/commands/run.c": '#include "cli/command.h"',
}


def check(folder, files):
    write_files(folder, {**SOUND, **files})
    return run(sys.executable, ROOT / "tools" / "check_layout.py", folder)


def test_a_sound_tree_passes(tmp_path):
    result = check(tmp_path, {})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"tracer/base/a.c": '#include "trace/model.h"'}, "may not include tracer/trace/model.h"),
        ({"tracer/hook/a.c": '#include "analysis/profile.h"'}, "may not include"),
        ({"ebpf/session/a.c": '#include "cli/command.h"'}, "may not include"),
        ({"tracer/analysis/a.c": '#include "profile.h"'}, "from tracer/"),
        ({"tracer/analysis/a.c": '#include "base/output.h"'}, "no input or output"),
        ({"tracer/analysis/a.c": 'fopen(path, "r");'}, "no input or output"),
        ({"tracer/render/a.c": "show(plan(1));"}, "uses plan of tracer/analysis/plan.h"),
        ({"tracer/render/a.h": "#define BUILD (plan)"}, "a renderer works out no answer"),
        (
            {
                "tracer/analysis/new/new.h": "static inline int total(void)\n{\n}",
                "tracer/render/page/a.c": "total();",
            },
            "uses total of tracer/analysis/new/new.h",
        ),
        ({"tracer/render/a.c": "SORT(rows, count, by_time);"}, "the order of an answer"),
        ({"tracer/hook/a.c": "#ifdef Py_GIL_DISABLED"}, "belong in tracer/hook/compat"),
        (
            {
                "tracer/base/text.c": '#include "base/output.h"',
                "tracer/base/output.c": '#include "base/text.h"',
            },
            "a circle",
        ),
        ({"tracer/utils/a.c": ""}, "in no folder of the layout"),
        ({f"tracer/cli/{number}.c": "" for number in range(26)}, "has 26 C files"),
    ],
)
def test_a_breach_is_named(tmp_path, files, complaint):
    result = check(tmp_path, files)
    assert result.returncode == 1
    assert complaint in result.stderr
