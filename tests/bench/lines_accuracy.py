"""Compares the slowest statements and callees of --lines with timing them directly.

    make bench BENCH=lines_accuracy

The direct times come from an untraced run in which each module's source has a CPU clock around
every top-level statement, call, decorator and class. Both sides run without garbage collection, and
a figure is the median of BENCH_ROUNDS runs.

By hand, give it a folder that has the programs installed.
"""

import ast
import json
import marshal
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "9"))
REQUIREMENTS = ["httpie", "prefect"]
PROGRAMS = {"httpie": "httpie.core", "Prefect's FastAPI server": "prefect.server.api.server"}
ENVIRONMENT = {**os.environ, "PYTHONHASHSEED": "0"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)
Times = dict[str, float]


def clock(name: str, *arguments: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name("_clocks_", ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), []) if arguments else function


def start_keyword() -> ast.keyword:
    """As the last argument, it runs just before the call, and adds no frame to it."""
    return ast.keyword(None, clock("start", ast.Dict([], [])))


class AddClocks(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        call = ast.Call(clock("callee", node.func), node.args, [*node.keywords, start_keyword()])
        return clock("stop", call)

    def decorators(self, node: ast.FunctionDef | ast.ClassDef) -> list[ast.expr]:
        timed = [clock("callee", self.visit(each)) for each in node.decorator_list]
        return [item for each in timed for item in (clock("stop"), each, clock("start"))]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        node.decorator_list = self.decorators(node)
        node.args = self.visit(node.args)
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        node.decorator_list = [*self.decorators(node), clock("stop_class")]
        node.bases = [self.visit(base) for base in node.bases]
        node.keywords.append(start_keyword())
        return node

    def leave(self, node: ast.expr) -> ast.expr:
        return node

    visit_Lambda = visit_GeneratorExp = leave

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node


def with_clocks(file: str) -> bytes:
    tree, body = ast.parse(Path(file).read_bytes()), []
    for index, node in enumerate(tree.body):
        is_docstring = index == 0 and ast.get_docstring(tree) is not None
        if not is_docstring and getattr(node, "module", None) != "__future__":
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            body.append(ast.Expr(clock("statement", ast.Constant(f"{file}:{line}"))))
        body.append(AddClocks().visit(node))
    tree.body = [*body, ast.Expr(clock("statement", ast.Constant(None)))]
    return marshal.dumps(compile(ast.fix_missing_locations(tree), file, "exec"))


def output(*command: str | Path) -> Any:
    done = subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout or "null")


def traced(module: str, trace: str) -> tuple[Times, Times]:
    switches = ("-X", f"importtrace={trace}", "-X", "importtrace_lines")
    output(sys.executable, *switches, "-c", f"import gc; gc.disable(); import {module}")
    report = output(Path(sys.executable).with_name("importtrace"), "report", trace, "--json")
    lines = {f"{line['file']}:{line['line']}": line["self_us"] / 1e3 for line in report["lines"]}
    return lines, {callee["name"]: callee["self_us"] / 1e3 for callee in report["callees"]}


def medians(runs: Iterable[Times]) -> Times:
    first, *others = runs
    return {key: median([ms, *(run.get(key, ms) for run in others)]) for key, ms in first.items()}


def compare(title: str, ours: Times, direct: Times, folder: str) -> None:
    slowest = sorted(ours, key=ours.__getitem__, reverse=True)[:10]
    shared = set(slowest) & set(sorted(direct, key=direct.__getitem__, reverse=True)[:10])
    print(f"\n{title}: {len(shared)} of the ten slowest are the same\n")
    print("| | --lines, ms | direct, ms | ratio |\n| --- | --- | --- | --- |")
    for key in slowest:
        ms = direct.get(key, float("nan"))
        name = key.removeprefix(f"{folder}/")
        print(f"| `{name}` | {ours[key]:.2f} | {ms:.2f} | {ours[key] / ms:.2f} |", flush=True)


def measure(name: str, module: str, folder: str) -> None:
    files = {key.rpartition(":")[0] for key in traced(module, f"{module}-warm.json")[0]}
    code = {file: with_clocks(file) for file in files if file.endswith(".py")}
    Path("code").write_bytes(marshal.dumps(code))
    clocks = Path(__file__).with_name("lines_clocks.py")
    rounds = [
        (traced(module, f"{module}-{number}.json"), output(sys.executable, clocks, "code", module))
        for number in range(ROUNDS)
    ]
    for index, kind in enumerate(["statements", "callees"]):
        ours, direct = (medians(each[side][index] for each in rounds) for side in (0, 1))
        compare(f"{name}, {kind}", ours, direct, folder)


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        folder = os.path.abspath(sys.argv[1]) if sys.argv[1:] else f"{work}/site"
        if not sys.argv[1:]:
            output(sys.executable, "-m", "pip", "install", "-q", "--target", folder, *REQUIREMENTS)
        os.chdir(work)
        ENVIRONMENT.update(PYTHONPATH=folder, PREFECT_HOME=work)
        for name, module in PROGRAMS.items():
            measure(name, module, folder)


if __name__ == "__main__":
    main()
