"""Puts requests to the code that reads and edits source, in this process."""

import ast
import sys

from importtrace._source import edit
from support.installs import run, write_files

SLOW = """
    class Base:
        pass

    class Error(Exception):
        pass

    def work(thing=1):
        return thing
"""
LIBRARIES = {"slow.py": SLOW, "other.py": SLOW, "lib/__init__.py": ""}
LIBRARIES |= {"lib/slow.py": SLOW, "lib/quick.py": SLOW}


class Sample:
    """A project in folder/project, with the LIBRARIES installed beside it."""

    def __init__(self, folder, files):
        self.root, self.site = folder / "project", folder / "site"
        write_files(self.site, LIBRARIES)
        write_files(self.root, {"app.py": files} if isinstance(files, str) else files)

    def run(self, *arguments, python=sys.executable, **env):
        return run(python, "-SB", *arguments, cwd=self.root, env={"PYTHONPATH": self.site, **env})

    def output(self, program, **options):
        result = self.run("-c", program, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def targets(self, name, word="slow"):
        """The file's import statements that hold the word, other than in functions."""
        nodes = list(ast.parse((self.root / name).read_bytes()).body)
        nodes += [inner for node in nodes if isinstance(node, ast.Try) for inner in node.body]
        imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
        lines = [node.lineno for node in imports if word in ast.unparse(node)]
        return [{"file": str(self.root / name), "line": line} for line in lines]

    def edit(self, name="app.py", word="slow", **request):
        request = {"root": str(self.root), "targets": self.targets(name, word), **request}
        return edit.answer(request)

    def write(self, reply):
        for file in reply["files"]:
            source = file["source"].encode("utf-8", "surrogateescape")
            (self.root / file["path"]).write_bytes(source)
