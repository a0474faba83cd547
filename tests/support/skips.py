"""Fails a skipped test, unless the file that ALLOWED_SKIPS names lists it with its reason."""

import os
from pathlib import Path

import pytest


def read_allowed(path):
    """{test id: reason}, from lines of `ID  REASON`."""
    allowed = {}
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            test, _, reason = line.partition("  ")
            if not reason.strip():
                raise pytest.UsageError(f"{path}: {test} needs two spaces and then its reason")
            allowed[test] = reason.strip()
    return allowed


class SkipGuard:
    def __init__(self, path):
        self.path, self.allowed = path, read_allowed(path)

    def judge(self, report):
        if report.skipped:
            # An expected failure is as much of a hole.
            reason = vars(report).pop("wasxfail", None)
            if reason is None:
                reason = report.longrepr[2].removeprefix("Skipped: ")
            if self.allowed.get(report.nodeid) != reason:
                report.outcome = "failed"
                report.longrepr = f"skipped, and not in {self.path}:\n{report.nodeid}  {reason}"
            elif not isinstance(report.longrepr, tuple):
                report.wasxfail = reason
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self):
        return self.judge((yield))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(self):
        return self.judge((yield))


def guard_skips(config):
    if path := os.environ.get("ALLOWED_SKIPS"):
        config.pluginmanager.register(SkipGuard(path))
