"""What one module does with the names that it imports."""

import ast
import os
import re
from collections import Counter
from functools import cache, cached_property
from itertools import pairwise

from .annotations import AnnotationReaders
from .scopes import Function, Names, Use, dotted_name, in_order, is_type_checking, last_name
from .source_file import SourceFile, last_line
from .statements import Binding, bindings_of, imports_in, prefixes
from .walk import nodes_in

# The names of what module_getattr.py writes.
HELPER, BIND = "lazy_imports", "_import_now"
RUNS_CODE = {"eval", "exec", "runctx"}

_names_in = cache(Names)


def strings_in(node: ast.AST) -> list[str]:
    constants = (inner.value for inner in ast.walk(node) if isinstance(inner, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


def assignment_to(name: str, body: list[ast.stmt]) -> ast.Assign | ast.AnnAssign | None:
    for node in body:
        if isinstance(node, ast.Assign) and dotted_name(node.targets[0]) == name:
            return node
        if isinstance(node, ast.AnnAssign) and dotted_name(node.target) == name:
            return node
    return None


def _is_for_types(node: ast.AST, around: tuple[ast.AST, ...]) -> bool:
    steps = pairwise((*around, node))
    return any(is_type_checking(a) and b in getattr(a, "body", ()) for a, b in steps)


def _words_run(call: ast.Call) -> list[str] | None:
    """The words of the code that a call runs, if that is written out and looks nothing up."""
    code = call.args[0] if call.args and last_name(call.func) in RUNS_CODE else None
    if not isinstance(code, ast.Constant) or not isinstance(code.value, str):
        return None
    words = re.findall(r"\w+", code.value)
    return None if {*words} & {"globals", "locals", "vars", "import", *RUNS_CODE} else words


class Module:
    def __init__(self, path: str, script: bool = False, lazy_annotations: bool = False) -> None:
        self.file = SourceFile(path)
        self.source = self.file.source
        self.tree = self.source.tree
        self.is_package = os.path.basename(path) == "__init__.py"
        self.is_script = script or os.path.basename(path) == "__main__.py"
        self.bindings = [binding for node in self.tree.body for binding in bindings_of(node)]
        self.lazy_annotations = lazy_annotations or any(
            (one.origin, one.alias.name) == ("__future__", "annotations") for one in self.bindings
        )
        self.names = _names_in(self.tree, self.lazy_annotations)
        self.annotation_readers = AnnotationReaders(self.file, self.names)
        self._sorted_uses: dict[str, dict[str, list[Use]]] = {}
        self._other_lines: dict[Binding, int] = {}

    @cached_property
    def has_helper(self) -> bool:
        """Whether an earlier patch gave it a `__getattr__`."""
        calls = (call for call, _ in self.names.calls if dotted_name(call.func) == HELPER)
        return any(call.args and ast.unparse(call.args[0]).endswith("globals()") for call in calls)

    @cached_property
    def bindings_by_name(self) -> dict[str, list[Binding]]:
        found: dict[str, list[Binding]] = {}
        for binding in self.bindings:
            found.setdefault(binding.name, []).append(binding)
        return found

    @cached_property
    def _plain_imports(self) -> dict[str, list[Binding]]:
        """Those like `import a` and `import a.b`, by the name that they bind."""
        found: dict[str, list[Binding]] = {}
        for binding in self.bindings:
            if not binding.origin and not binding.alias.asname:
                found.setdefault(binding.name, []).append(binding)
        return found

    def siblings(self, binding: Binding) -> list[Binding]:
        """It, and the others that bind the same package: `import a.b` and `import a.c`."""
        if binding.origin or binding.alias.asname:
            return [binding]
        return self._plain_imports.get(binding.name) or [binding]

    def _uses_by_module(self, name: str) -> dict[str, list[Use]]:
        """The uses of a name, under the deepest plain import that each goes through, or ""."""
        if name not in self._sorted_uses:
            modules = {binding.module for binding in self._plain_imports[name]}
            found = self._sorted_uses[name] = {}
            for use in self.names.global_uses(name):
                through = (part for part in reversed(prefixes(use.dotted)) if part in modules)
                found.setdefault(next(through, name if name in modules else ""), []).append(use)
        return self._sorted_uses[name]

    def uses(self, binding: Binding) -> list[Use]:
        """`a.b.x` is a use of `import a.b` and not of `import a.c`, but `a.x` is a use of both."""
        if binding.origin or binding.alias.asname or binding.name not in self._plain_imports:
            return self.names.global_uses(binding.name)
        found = self._uses_by_module(binding.name)
        return in_order([*found.get(binding.module, []), *found.get("", [])])

    def runs_at_import(self, use: Use) -> bool:
        context = use.context
        spared = context.main_block and not self.is_script
        return context.evaluated and not context.scope.runs_later and not spared

    def reader(self, use: Use) -> str:
        """What may read, at run time, the annotation that the use is in."""
        annotation = use.context.annotation
        return self.annotation_readers.reader(annotation) if annotation else ""

    def is_quotable(self, use: Use) -> bool:
        annotation = use.context.annotation
        return bool(annotation and not self.reader(use))

    @cached_property
    def all_names(self) -> set[str] | None:
        """The strings in whatever builds `__all__`, or None if there is none."""
        if "__all__" not in self.names.top.bound:
            return None
        pending: list[ast.AST] = list(self.tree.body)
        for node in pending:
            if isinstance(node, ast.If | ast.Try | ast.For | ast.ExceptHandler):
                pending += ast.iter_child_nodes(node)
        simple = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr
        mentions = {
            node: {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
            for node in pending
            if isinstance(node, simple)
        }
        # As in `__all__ = [*_CLASSES, "run"]`.
        parts = {name for names in mentions.values() if "__all__" in names for name in names}
        parts &= self.names.top.bound.keys()
        return {text for node in mentions if mentions[node] & parts for text in strings_in(node)}

    @cached_property
    def star_names(self) -> set[str] | None:
        """What `import *` may take from it, or None if the source does not show that."""
        if self.last_star or (self.all_names is None and (self.reflection or self.is_package)):
            return None
        if self.all_names is None:
            return {*self.names.top.bound, *self.names.declared_global}
        found = assignment_to("__all__", self.tree.body)
        items = getattr(found and found.value, "elts", [None])
        is_whole = all(isinstance(item, ast.Constant) for item in items)
        is_whole &= self.source.text.count("__all__") == 1
        return self.all_names | (set() if is_whole else self.names.top.bound.keys())

    def is_exported(self, binding: Binding) -> bool:
        if binding.name in (self.all_names or ()) or binding.alias.asname == binding.alias.name:
            return True
        # A package often imports a whole module only so that it registers something.
        if not self.is_package or not binding.origin.strip("."):
            return False
        folder = os.path.dirname(os.path.abspath(self.file.path))
        own = binding.origin.startswith(".") or binding.origin.split(".")[0] in folder.split(os.sep)
        if own and os.path.exists(f"{folder}/{binding.alias.name}.py") and not self.uses(binding):
            return not binding.origin.endswith(os.path.basename(folder))
        public = own and self.all_names is None and not binding.name.startswith("_")
        return public or not self.uses(binding)

    def _also_bound_on(self, siblings: list[Binding]) -> int:
        """The first line on which anything else binds or deletes their name, or 0."""
        first = siblings[0]
        if first not in self._other_lines:
            own = {sibling.text: sibling.node.lineno for sibling in siblings}.values()
            others = Counter(self.names.top.bound.get(first.name, [])) - Counter(own)
            inside = range(first.node.lineno + 1, last_line(first.node) + 1)
            self._other_lines[first] = min((n for n in others if n not in inside), default=0)
        return self._other_lines[first]

    def why_dynamic(self, binding: Binding, with_stars: bool = True) -> str:
        """Why the name may not be what the statement bound, or may be read unseen; or ""."""
        name = binding.name
        if name in self.names.declared_global:
            return f"line {self.names.declared_global[name]} declares {name} global"
        if line := self._also_bound_on(self.siblings(binding)):
            return f"line {line} also binds or deletes {name}"
        if with_stars and self.last_star > binding.node.lineno:
            return f"the `import *` on line {self.last_star} may replace {name}"
        for line, reader, key in self.reflection:
            if key in (name, None):
                return f"line {line} can reach {name} through {reader}"
        return ""

    @cached_property
    def last_star(self) -> int:
        running = (n for n, around in imports_in(self.tree) if not _is_for_types(n, around))
        stars = (node for node in running if node.names[0].name == "*")
        return max((node.lineno for node in stars), default=0)

    @cached_property
    def reflection(self) -> list[tuple[int, str, object]]:
        """Where globals are read by name: the line, the means, and the name or None for any."""
        found: dict[ast.AST, tuple[int, str, object]] = {}
        helped = {
            c.args[0] for c, _ in self.names.calls if c.args and dotted_name(c.func) == HELPER
        }
        for call, context in self.names.calls:
            name = dotted_name(call.func)
            at_top = context.scope is self.names.top and name in ("locals", "vars", "dir")
            reads = len(call.args) == 1 if name in ("eval", "exec") else not call.args
            reads = reads and context.scope.name != "__dir__" and call not in helped
            if reads and (at_top or name in ("globals", "eval", "exec")):
                found[call] = call.lineno, f"{name}()", None
        if not found and "modules[__name__]" not in self.source.text:
            return []
        named: list[tuple[int, str, object]] = []
        for node in nodes_in(self.tree, ast.Call, ast.Attribute, ast.Subscript):
            if isinstance(node, ast.Call) and (words := _words_run(node)) is not None:
                for inner in filter(found.__contains__, [node, *node.args]):
                    line, reader, _ = found.pop(inner)
                    named += [(line, reader, word) for word in words]
            elif isinstance(node, ast.Attribute) and node.attr in ("update", "setdefault"):
                found.pop(node.value, None)
            elif isinstance(node, ast.Subscript) and node.value in found:
                line, reader, _ = found.pop(node.value)
                if isinstance(node.slice, ast.Constant) or isinstance(node.ctx, ast.Load):
                    key = node.slice.value if isinstance(node.slice, ast.Constant) else None
                    found[node] = line, reader, key
            elif isinstance(node, ast.Subscript) and dotted_name(node.slice) == "__name__":
                found[node] = node.lineno, "sys.modules[__name__]", None
        return sorted([*found.values(), *named], key=lambda item: item[0])

    def called_at_import(self, certainly: bool) -> set[ast.AST]:
        """The top-level functions that the body calls by name, directly or through each other."""
        functions = [node for node in self.tree.body if isinstance(node, ast.FunctionDef)]
        calls = {f: [u for u in self.names.global_uses(f.name) if u.called] for f in functions}
        called: set[ast.AST] = set()

        def runs(use: Use) -> bool:
            if certainly and not self.is_certain(use):
                return False
            return self.runs_at_import(use) or use.context.scope.node in called

        while more := {f for f in functions if f not in called and any(map(runs, calls[f]))}:
            called |= more
        return called

    def is_certain(self, use: Use) -> bool:
        """Whether the use is reached whenever its function, or the module, runs."""
        context, function = use.context, use.context.scope.node
        if context.conditional or not context.evaluated:
            return False
        if not isinstance(function, Function):
            return True
        # A command's main function leaves early for --help.
        return function.name not in ("main", "cli") and not any(
            isinstance(node, ast.Yield | ast.YieldFrom)
            or (isinstance(node, ast.Return) and (node.end_lineno or 0) < use.node.lineno)
            for node in ast.walk(function)
        )
