"""Answers JSON requests from standard input. Each request and each reply is one line.

| request | module | for |
| --- | --- | --- |
| uses | uses.py | when the names of an import statement are used |
| edit | edit.py | deferring imports |
| fast_exit | fast_exit.py | skipping garbage collections |
| commands | commands.py | which files declare subcommands |
| advice | advice.py | the doctor's fixes |
| compile | bytecode.py | running edited source without writing it |
| projects | projects.py | the modules of an installed project |
| distributions | distributions.py | what is installed, and what it requires |
| archive | archive.py | the members of a zip file |
| outline | outline.py | what source binds and imports, and what its handlers do |

Strings are raw bytes in both directions, so paths and source need not be UTF-8.
"""

import gc
import json
import os
import sys
from importlib import import_module

MODULES = {
    "uses": "uses",
    "edit": "edit",
    "fast_exit": "fast_exit",
    "commands": "commands",
    "advice": "advice",
    "compile": "bytecode",
    "projects": "projects",
    "distributions": "distributions",
    "archive": "archive",
    "outline": "outline",
}


def main() -> None:
    # Syntax trees are large and live to the end: collecting would only walk them again and again.
    gc.disable()
    # The libraries that the wheel carries: see build_hook.py.
    sys.path.append(os.path.join(os.path.dirname(__file__), "carried"))
    for line in sys.stdin.buffer:
        request = json.loads(line.decode("utf-8", "surrogateescape"))
        if request.get("request") not in MODULES:
            sys.exit(f"unknown request {request.get('request')!r}")
        reply = import_module(f".{MODULES[request['request']]}", __package__).answer(request)
        text = json.dumps(reply, ensure_ascii=False)
        sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape") + b"\n")
        sys.stdout.buffer.flush()
    # The command waits for this process, and freeing the trees one node at a time is slow.
    os._exit(0)
