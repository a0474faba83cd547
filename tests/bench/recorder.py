"""Measures the recorder beside its peers. Prints Markdown tables.

    make bench BENCH=recorder

Each round runs every tool once, in a shuffled order. The machine drifts, so a figure is the mean of
a tool's fastest quarter of rounds, over that of the untraced program. Instructions are counted by
Valgrind, which does not see the kernel. BENCH_ROUNDS sets the number of rounds.
"""

import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import recorder_workloads as workloads

from support.installs import Python, write_files

ROUNDS = int(os.environ.get("BENCH_ROUNDS", "60"))
CROWD = 12
# Fixed hashes and no BLAS threads make instruction counts repeat.
ENVIRONMENT = {**os.environ, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)
UNTRACED, OURS = "untraced", "importtrace"
MODULES = "importtrace, detail=modules"
TOOLS = {
    UNTRACED: [],
    OURS: ["-X", "importtrace=out/"],
    MODULES: ["-X", "importtrace=out/", "-X", "importtrace_detail=modules"],
    "-X importtime": ["-X", "importtime"],
    **({"-X importtime=2": ["-X", "importtime=2"]} if sys.version_info >= (3, 14) else {}),
    "pyinstrument": ["-m", "pyinstrument", "-o", "out/profile.json"],
    "viztracer": ["-m", "viztracer", "--quiet", "-o", "out/profile.json"],
}
# Sampling follows the clock, so Valgrind would distort the one; the other takes it minutes.
PROFILERS = ("pyinstrument", "viztracer")


def execute(*command):
    """Gives the wall time in seconds, and the output."""
    shutil.rmtree("out", ignore_errors=True)
    os.mkdir("out")
    with open("out/stderr", "w") as log:
        start = time.perf_counter()
        done = subprocess.run(
            command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=log, check=True
        )
        return time.perf_counter() - start, done.stdout


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def start_up(arguments):
    before = children_cpu()
    execute(sys.executable, *arguments)
    return children_cpu() - before


def loop_seconds(arguments):
    return float(execute(sys.executable, *arguments)[1].split()[0])


def instructions(arguments, python=sys.executable):
    counter = ("valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=out/count")
    # Valgrind would count each byte that `rep movsb` copies as an instruction.
    execute(
        "env",
        "GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=0x10000000",
        *counter,
        python,
        *arguments,
    )
    return int(re.search(r"summary: (\d+)", Path("out/count").read_text())[1])


def peak_mb(arguments):
    execute("/usr/bin/time", "-f", "%M", "-o", "out/peak", sys.executable, *arguments)
    return int(Path("out/peak").read_text()) / 1024


def interleaved(measure, tools, program, rounds=ROUNDS):
    """Gives {tool: {round: figure}}. The profilers are slow, and run in every eighth round."""
    figures = {tool: {} for tool in tools}
    measure(program)
    for number in range(rounds):
        for tool in random.Random(number).sample(list(tools), len(tools)):
            if tool not in PROFILERS or number % 8 == 0:
                figures[tool][number] = measure([*tools[tool], *program])
    return figures


def fastest_quarter(rounds):
    times = sorted(rounds.values())
    return statistics.mean(times[: max(len(times) // 4, 1)])


def ratio(figures, tool):
    return fastest_quarter(figures[tool]) / fastest_quarter(figures[UNTRACED])


def spread(values, digits=3):
    low, middle, high = statistics.quantiles(values, method="inclusive")
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def verdict(figure, limit):
    return f"{'met' if figure <= limit else 'MISSED'}: at most {limit}"


def table(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compare(name, figures, counts, baseline, limit):
    for tool in list(figures)[1:]:
        cpu = ratio(figures, tool)
        count = f"{counts[tool] / counts[UNTRACED]:.3f}" if tool in counts else ""
        first = f"{name}, {baseline}" if tool == OURS else ""
        row(first, tool, f"{cpu:.3f}", count, verdict(cpu, limit) if tool == OURS else "")


def start_ups():
    table("Start-ups, times untraced", "program", "tool", "CPU time", "target")
    for name, source in (workloads.START_UPS | workloads.NOT_TUNED_TO).items():
        write_files(".", {"main.py": source})
        figures = interleaved(start_up, TOOLS, ["main.py"])
        row(name, UNTRACED, f"{fastest_quarter(figures[UNTRACED]) * 1e3:,.0f} ms", "")
        limits = {OURS: 1.12} if "generated" in name else {OURS: 1.05, MODULES: 1.03}
        for tool in list(TOOLS)[1:]:
            cpu = ratio(figures, tool)
            row("", tool, f"{cpu:.3f}", verdict(cpu, limits[tool]) if tool in limits else "")


def crowd(arguments):
    """Runs many copies on one core, and gives their CPU time."""
    core = str(min(os.sched_getaffinity(0)))
    script = f'for _ in $(seq {CROWD}); do "$@" & done; wait'
    before = children_cpu()
    execute("taskset", "-c", core, "sh", "-c", script, "sh", sys.executable, *arguments)
    return children_cpu() - before


def busy_machine():
    table(f"`import pandas`, {CROWD} at once on one core, times untraced", "tool", "CPU time")
    tools = {tool: TOOLS[tool] for tool in (UNTRACED, OURS, "-X importtime")}
    figures = interleaved(crowd, tools, ["-c", "import pandas"], max(ROUNDS // 5, 1))
    for tool in list(tools)[1:]:
        row(tool, f"{ratio(figures, tool):.3f}")


def system_calls(arguments):
    execute("strace", "-c", "-U", "calls,name", "-o", "out/calls", sys.executable, *arguments)
    return int(Path("out/calls").read_text().split()[-2])


def volume():
    table("`import pandas`", "tool", "system calls added", "bytes written", "target")
    program = ["-c", "import pandas"]
    plain = system_calls(program)
    for tool in OURS, MODULES, "-X importtime":
        added = system_calls([*TOOLS[tool], *program]) - plain
        written = [*Path("out").glob("*.json"), Path("out/stderr")]
        size = sum(path.stat().st_size for path in written)
        row(tool, f"{added:,}", f"{size:,}", f"{verdict(size / 1e6, 1)} MB" if tool == OURS else "")


def loop(name, source, tools, limit, steps=200_000):
    write_files(".", {"main.py": source})
    figures = interleaved(loop_seconds, tools, ["main.py", str(steps)])
    counts = {
        tool: instructions([*options, "main.py", "40000"])
        - instructions([*options, "main.py", "20000"])
        for tool, options in tools.items()
        if tool not in PROFILERS
    }
    baseline = f"{fastest_quarter(figures[UNTRACED]) / steps * 1e9:.0f} ns"
    compare(name, figures, counts, baseline, limit)


def loops():
    table("Loops, times untraced", "program", "tool", "CPU time", "instructions", "target")
    loop("a cached import in a hot function", workloads.HOT_IMPORT, TOOLS, 1.3)
    tools = {UNTRACED: [], OURS: TOOLS[OURS]}
    for name, source in workloads.NO_IMPORTS.items():
        loop(name, source, tools, 1.005)


def switched_off():
    installed = Python(sys.executable).copy_into(Path("installed").absolute())
    absent = Python(sys.executable).copy_into(Path("uninstalled").absolute())
    next(absent.site_packages.glob("*.pth")).unlink()
    extra = [
        (execute(installed.executable, "-c", "")[0] - execute(absent.executable, "-c", "")[0]) * 1e3
        for _ in range(ROUNDS * 20)
    ]
    count = instructions(["-c", ""], installed.executable) - instructions(
        ["-c", ""], absent.executable
    )
    table("Installed but off", "added ms a start", "added instructions", "target")
    row(spread(extra, 2), f"{count:,}", verdict(statistics.median(extra), 0.3))


def memory():
    def added(*program):
        return statistics.median(
            peak_mb([*TOOLS[OURS], *program]) - peak_mb(program) for _ in range(3)
        )

    table("The recorder's memory", "program", "added MB at the peak", "target")
    pandas = added("-c", "import pandas")
    row("import pandas", f"{pandas:.1f}", verdict(pandas, 8))
    write_files(".", {"main.py": workloads.HOT_IMPORT})
    few, many = added("main.py", "1000"), added("main.py", "100000000")
    row("1,000 hits", f"{few:.1f}", "")
    row("100 million hits", f"{many:.1f}", f"{verdict(many - few, 0.5)} more")


def main():
    print(f"The recorder on Python {sys.version.split()[0]}, {ROUNDS} rounds")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        execute(sys.executable, "-m", "django", "startproject", "shop", ".")
        workloads.write_generated_project(Path(folder))
        start_ups()
        busy_machine()
        volume()
        loops()
        switched_off()
        memory()


if __name__ == "__main__":
    main()
