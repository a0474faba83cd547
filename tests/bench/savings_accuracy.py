"""Checks verdicts against 3.15's lazy imports, and plans against what goes when they are followed.

    make bench BENCH=savings_accuracy

By hand, give it a Python 3.15 that has importtrace, a folder with accuracy-requirements.txt, and
optionally the starts of some programs' names. It edits copies only. It prints a Markdown table,
each miss on stderr, and fails below a target.
"""

import os
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from accuracy_programs import PROGRAMS, Outcome, Program

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "11"))
TIME_TOLERANCE = 0.2
# A measure's name, the counts that it divides, and its target.
MEASURES = [
    ("`deferrable` verdicts that are right", "right", "claimed", 0.99),
    ("truly deferrable statements of the user's own found", "found", "deferrable", 0.85),
    ("overlap of a plan's modules with those that go, made lazy", "lazy both", "lazy", 0.97),
    ("the same, with the patch of `fix`", "fixed both", "fixed", 0.97),
    ("plans whose time is within 20%", "on_time", "timed", 0.5),
]


def miss(program: Program, *words: object) -> None:
    print(f"  {program.name}:", *words, file=sys.stderr)


def check_verdicts(program: Program, items: list[Any], eager: Outcome) -> Counter[str]:
    """An item is truly deferrable if its modules stay unloaded though the importers load."""
    counts: Counter[str] = Counter()
    lazy = program.run("-X", "lazy_imports=all")
    if lazy.behaviour != eager.behaviour:
        miss(program, "differs with lazy imports:", lazy.stderr.strip().rpartition("\n")[2])
        return counts
    for item in items:
        modules, first = set(item["modules"]) & eager.modules, item["statements"][0]
        importers = {statement["importer"] for statement in item["statements"]} - {"__main__"}
        if not modules or not importers <= lazy.modules or first["function"]:
            continue
        truth, claim = not modules & lazy.modules, item["verdict"] == "deferrable"
        counts.update({"claimed": int(claim), "right": int(claim and truth)})
        if len(item["statements"]) == 1 and item["own"]:
            counts.update({"deferrable": int(truth), "found": int(claim and truth)})
        if claim != truth and item["own"]:
            place = "{importer}:{line} {source}".format(**first)
            loaded = sorted(modules & lazy.modules)[:3] if claim else ""
            miss(program, item["verdict"], place, "|", item["reason"], *loaded)
    return counts


def own_steps(answer: Any) -> list[Any]:
    return [step for step in answer["plan"]["steps"] if step["own"]]


def time_plan(before: Program, after: Program) -> tuple[int, int]:
    """The predicted and measured microseconds. Traced and timed runs take turns, since the
    machine's speed drifts."""
    savings = []
    for number in range(ROUNDS):
        before.trace(f"timed/run-{number + 1}")
        savings.append(before.run().cpu_ms - after.run().cpu_ms)
    predicted = sum(step["saved_us"] for step in own_steps(before.savings("timed")))
    return round(predicted), round(1000 * statistics.median(savings))


def follow(program: Program, steps: list[Any], eager: Outcome, style: str) -> Counter[str]:
    """A module that stays, or an edit that breaks the program, is a miss."""
    predicted = {module for step in steps for module in step["modules"]} & eager.modules
    edited = program.copy(style)
    if style == "lazy":
        edited.make_lazy([one for step in steps for one in step["statements"]], program.folder)
    else:
        edited.fix()
    after = edited.run()
    gone = eager.modules - after.modules
    if after.behaviour != eager.behaviour:
        miss(program, style, "differs:", after.stderr.strip().rpartition("\n")[2])
        gone = set()
    elif gone != predicted:
        miss(program, style, "stayed:", *predicted - gone, "| also went:", *gone - predicted)
    counts = Counter({f"{style} both": len(predicted & gone), style: len(predicted | gone)})
    if style == "fixed" and (predicted or gone):
        predicted_us, measured_us = time_plan(program, edited)
        measured_us *= bool(gone)
        on_time = abs(predicted_us - measured_us) <= TIME_TOLERANCE * measured_us
        counts.update(predicted=predicted_us, measured=measured_us, on_time=int(on_time), timed=1)
    return counts


def check(program: Program) -> Counter[str]:
    eager = program.run()
    if eager.behaviour[0]:
        sys.exit(f"{program.name} does not run:\n{eager.stderr}")
    program.trace("trace")
    answer = program.savings("trace")
    counts = check_verdicts(program, answer["savings"], eager)
    cells = ["{right} of {claimed} | {found} of {deferrable}".format_map(counts) if counts else "|"]
    steps = own_steps(answer)
    cells.append(str(sum(len(step["statements"]) for step in steps)))
    # `lazy` cannot put off a `try` block or an object, nor keep an effect.
    needs_more = any(statement["with"] for statement in answer["plan"]["statements"])
    for style, applies in ("lazy", steps and not needs_more), ("fixed", True):
        counts.update(follow(program, steps, eager, style) if applies else {})
        cells.append(f"{counts[f'{style} both']} of {counts[style]}" if applies else "")
    cells += [f"{counts[key] / 1000:.1f} ms" for key in ("predicted", "measured")]
    print("|", " | ".join([program.name, *cells]), "|", flush=True)
    return counts


def main(python: str, libraries: str, *chosen: str) -> int:
    print("| program | right | found | statements | lazy | fixed | predicted | measured |")
    print("| --- | --: | --: | --: | --: | --: | --: | --: |")
    total: Counter[str] = Counter()
    for name in PROGRAMS:
        if name.startswith(chosen or ""):
            with tempfile.TemporaryDirectory() as folder:
                places = Path(python).absolute(), Path(libraries).resolve(), Path(folder, "program")
                total += check(Program(*places, name))
    print("\n| measure | target | measured | |\n| --- | --: | --: | --- |")
    missed = False
    for label, part, whole, target in MEASURES:
        share = total[part] / max(total[whole], 1)
        missed |= share < target
        result = f"{share:.1%} ({total[part]} of {total[whole]})"
        print(
            f"| {label} | {target:.0%} | {result} | {'met' if share >= target else '**missed**'} |"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
