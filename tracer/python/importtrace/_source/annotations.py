"""Tells whether something reads an annotation while the program runs. In doubt, it does."""

import ast
import builtins
import collections.abc
import re

from .scopes import Annotation, Function, Names, dotted_name, last_name

READERS = r"\b(get_type_hints|get_annotations|__annotations__|eval_str|beartype_this_package)\b"
PLAIN_BASES = {"ABC", "ABCMeta", "Generic", "Protocol", *dir(builtins), *dir(collections.abc)}
PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "setter", "getter", "deleter"}
PLAIN_DECORATORS |= {"abstractmethod", "overload", "override", "final", "deprecated", "wraps"}
PLAIN_DECORATORS |= {"cache", "lru_cache", "cached_property", "total_ordering"}
PLAIN_DECORATORS |= {"contextmanager", "asynccontextmanager", "runtime_checkable"}


def _head(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Call):
        return node.func
    return node.value if isinstance(node, ast.Subscript) else node


def _decorator(node: Function | ast.ClassDef) -> str:
    """The first one that may read annotations."""
    heads = [_head(decorator) for decorator in node.decorator_list]
    if any(dotted_name(head).startswith("click.") for head in heads):
        return ""
    unknown = (head for head in heads if last_name(head) not in PLAIN_DECORATORS)
    return next((f"@{ast.unparse(head)}" for head in unknown), "")


class AnnotationReaders:
    def __init__(self, text: str, names: Names) -> None:
        found = re.search(READERS, text)
        self._classes = {
            node.name: node
            for node, scope in names.scopes.items()
            if isinstance(node, ast.ClassDef) and scope.parent is names.top
        }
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
        if isinstance(owner, Function):
            in_class = holder if isinstance(holder, ast.ClassDef) else None
            if in_class and owner.name == "__init__" and _decorator(in_class):
                return _decorator(in_class)
            return _decorator(owner) or ("" if in_class else self._passed.get(owner.name, ""))
        if not isinstance(holder, ast.ClassDef):
            return ""
        return self._class_reader(holder) or self._passed.get(holder.name, "")

    def _class_reader(self, node: ast.ClassDef) -> str:
        if reader := _decorator(node):
            return reader
        for base in map(_head, [*node.bases, *(keyword.value for keyword in node.keywords)]):
            own = self._classes.get(dotted_name(base))
            if own and own.lineno < node.lineno:
                hooks = {"__init_subclass__", "__new__"}
                is_active = any(getattr(member, "name", "") in hooks for member in own.body)
                reader = own.name if is_active else self._class_reader(own)
            else:
                reader = "" if last_name(base) in PLAIN_BASES else ast.unparse(base)
            if reader:
                return reader
        return ""
