"""Tells whether something reads an annotation while the program runs. In doubt, it does."""

import ast
import builtins
import re

from .definitions import Definitions
from .scopes import Annotation, Function, Names, dotted_name, last_name
from .source_file import SourceFile

READERS = re.compile("get_type_hints|get_annotations|__annotations__|eval_str|beartype_this")
# In the file that defines a decorator or a base class, these are signs too.
SIGNS = re.compile(r"\.(return_)?annotation\b|pydantic|typeguard|beartype|singledispatch|dataclass")
PLAIN = {"Protocol", "Generic", "setter", "getter", "deleter", "overload", "override", "final"}
PLAIN |= {"deprecated", "cached_property", "runtime_checkable", *dir(builtins)}
PLAIN |= {"hookimpl", "hookspec"}
STANDARD_READERS = {
    "dataclass",
    "NamedTuple",
    "TypedDict",
    "singledispatch",
    "singledispatchmethod",
}
# These keep an annotation that is text as it is, and look only for the MARKERS in it.
RECORDS = {"dataclass", "NamedTuple", "TypedDict"}
MARKERS = {"dataclasses", "typing", "typing_extensions"}


def _head(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Call):
        return node.func
    return node.value if isinstance(node, ast.Subscript) else node


def _name_of(node: ast.expr) -> str:
    """Without arguments and keys, which may be secrets: this name goes into pages."""
    if isinstance(node, ast.Call):
        return f"{_name_of(node.func)}(…)"
    if isinstance(node, ast.Subscript):
        return f"{_name_of(node.value)}[…]"
    if isinstance(node, ast.Attribute):
        return f"{_name_of(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "…"


def _only_wraps(decorator: ast.AST) -> bool:
    """Whether it does nothing with what it is given but call it, return it, or `wraps` it."""
    functions = [node for node in ast.walk(decorator) if isinstance(node, Function)]
    # A wrapper passes its arguments on, and is not given the function.
    takers = (f for f in functions if f is decorator or not (f.args.vararg or f.args.kwarg))
    held = {a.arg for f in takers for a in ast.walk(f.args) if isinstance(a, ast.arg)}
    held |= {function.name for function in functions}
    harmless: set[ast.AST | None] = set()
    for node in ast.walk(decorator):
        if isinstance(node, ast.Call):
            harmless |= {node.func, *(node.args if last_name(node.func) == "wraps" else ())}
        elif isinstance(node, ast.Return) or last_name(node) in ("__name__", "__qualname__"):
            harmless.add(getattr(node, "value", None))
        elif isinstance(node, ast.Name) and node.id in held and node not in harmless:
            return False
    heads = (_head(head) for function in functions for head in function.decorator_list)
    return isinstance(decorator, Function) and all(last_name(head) == "wraps" for head in heads)


class AnnotationReaders:
    def __init__(self, file: SourceFile, names: Names, with_records: bool = True) -> None:
        self._file, self._definitions = file, Definitions()
        self._standard = STANDARD_READERS if with_records else STANDARD_READERS - RECORDS
        self._answers: dict[ast.AST, str] = {}
        found = READERS.search(file.source.text)
        self._everywhere = found[0] if found else ""
        # As in typer.run(main) and Depends(get_user).
        self._passed = {
            argument.id: f"{last_name(call.func) or 'a call'}()"
            for call, context in names.calls
            if not context.scope.runs_later or dotted_name(call.func) == "typer.run"
            for argument in [*call.args, *(keyword.value for keyword in call.keywords)]
            if isinstance(argument, ast.Name)
        }

    def reader(self, annotation: Annotation) -> str:
        """What may read it, or ""."""
        owner, holder = annotation.owner, annotation.scope.node
        if isinstance(owner, ast.Call) or (
            isinstance(owner, ast.AnnAssign) and isinstance(holder, Function)
        ):
            return ""
        if not isinstance(owner, Function | ast.AnnAssign):
            return "a user of the type"
        if self._everywhere:
            return self._everywhere
        if any(last_name(node) == "Annotated" for node in ast.walk(annotation.node)):
            return "a user of Annotated"
        if not isinstance(holder, ast.ClassDef):
            is_function = isinstance(owner, Function)
            return self._of(self._file, owner) or self._passed_to(owner) if is_function else ""
        if not isinstance(owner, Function):
            return self._of(self._file, holder) or self._passed_to(holder)
        is_injected = owner.name == "__init__" and holder.decorator_list
        return self._of(self._file, owner) or (self._of(self._file, holder) if is_injected else "")

    def _passed_to(self, node: ast.AST) -> str:
        return self._passed.get(getattr(node, "name", ""), "")

    def _of(self, file: SourceFile, node: ast.AST) -> str:
        """The first decorator, base or metaclass that may read a definition's annotations."""
        if node not in self._answers:
            self._answers[node] = "itself"
            decorators = [_head(item) for item in getattr(node, "decorator_list", [])]
            if any(dotted_name(head).startswith("click.") for head in decorators):
                decorators = []
            metaclass = [k.value for k in getattr(node, "keywords", []) if k.arg == "metaclass"]
            heads = [*decorators, *map(_head, [*getattr(node, "bases", []), *metaclass])]
            found = (head for head in heads if not self._is_plain(file, head))
            names = ("@" * (head in decorators) + _name_of(head) for head in found)
            self._answers[node] = next(names, "")
        return self._answers[node]

    def _is_plain(self, file: SourceFile, head: ast.expr) -> bool:
        found = self._definitions.find(file, dotted_name(head))
        if not found:
            return last_name(head) in PLAIN
        if isinstance(found, str):
            return found.rpartition(".")[2] not in self._standard
        home, node = found
        if READERS.search(home.source.text) or self._of(home, node):
            return False
        # An ordinary class cannot see its subclasses being made.
        members = {getattr(member, "name", "") for member in node.body}
        is_active = isinstance(node, ast.FunctionDef) or members & {"__init_subclass__", "__new__"}
        return not (is_active and SIGNS.search(home.source.text)) or _only_wraps(node)
