"""The reasons to leave an import where it is. Each check raises a Refusal."""

import ast
import os
import re
import sys
import types
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from .annotations import MARKERS, AnnotationReaders
from .effects import LINE_EDITORS, Effect, effects_of
from .failures import Failures
from .layout import library_file, module_file, real_path
from .module import Module, strings_in
from .placement import holders_of
from .project import Project
from .readers import Readers
from .record_readers import RecordReaders
from .scopes import Function, Use, dotted_name, last_name
from .source_file import Json, Refusal, parse, read_bytes
from .statements import Binding, absolute, bindings_of, imports_in, is_within, prefixes

SPECIAL = {"__all__", "__getattr__", "__dir__", "__path__", *vars(types.ModuleType("")), "__file__"}
# A dataclass knows these by what the name holds, wherever it was imported from.
FIELD_MARKERS = {"ClassVar", "InitVar", "KW_ONLY"}
FOR_EFFECT = re.compile(
    r"(?i)#.*(side.?effect|\bregist(er|ration)|monkey.?patch|must be (imported|first))"
)


@lru_cache(maxsize=1)
def _searches_of(project: Project, readers: Readers) -> tuple[Failures, RecordReaders]:
    """What they learn about the project serves all its modules."""
    return Failures(project, readers), RecordReaders(project, readers)


class Hazards:
    def __init__(self, module: Module, package: str, project: Project, readers: Readers) -> None:
        self._module, self._package, self._project = module, package, project
        self._readers, self._path = readers, real_path(module.file.path)
        self._failures, self._record_readers = _searches_of(project, readers)
        # The import statements that were running when the one in hand did: each a file and line.
        self.through: list[Json] = []

    def check_statement(self, binding: Binding) -> None:
        source, node = self._module.source, binding.node
        if (
            binding.module in ("__future__", "typing", "builtins")
            or binding.alias.name == "TYPE_CHECKING"
        ):
            raise Refusal("the compiler, type checkers or the other edits need it at the top")
        if getattr(node, "is_lazy", False):
            raise Refusal("it is lazy already")
        if not source.starts_line(node) or not source.ends_line(node):
            raise Refusal("it shares its line with another statement")
        above = node.lineno - 1
        lines = [node.lineno, binding.alias.lineno, above * source.line(above).startswith("#")]
        is_said = any(FOR_EFFECT.search(source.line(line)) for line in lines)
        if is_said and not self._project.accepts(absolute(binding.module, self._package)):
            raise Refusal("a comment says that it is there for its effect")
        reason = self._failures.why_caught_now(binding, self._path, self.through)
        # An optional import takes its own `try` along.
        if not reason and node in self._module.tree.body:
            uses = (use for use in self._module.uses(binding) if use.context.scope.runs_later)
            lines = [use.node.lineno for use in uses if use.context.evaluated]
            reason = self._failures.why_hidden_later(binding, self._path, lines)
        if reason:
            raise Refusal(reason)

    @cached_property
    def _in_type_comments(self) -> set[str]:
        comments = re.findall(r"#\s*type:(?!\s*ignore)(.*)", self._module.source.text)
        return set(re.findall(r"\w+", " ".join(comments)))

    def check_name(self, binding: Binding) -> None:
        """For a name that will no longer be a global from the start."""
        name, text = binding.name, self._module.source.text
        if reason := self._module.why_dynamic(binding, with_stars=False):
            raise Refusal(reason)
        self._check_stars(name, binding.node.lineno)
        if name in SPECIAL or (name.startswith("__") and not name.endswith("__")):
            raise Refusal(f"Python gives a meaning of its own to names like {name}")
        if name in self._in_type_comments:
            raise Refusal(f"a type comment names {name}")
        used, imported = rf"(>>>|\.\.\.) .*(?<![.\w]){name}\b", rf">>> .*import .*\b{name}\b"
        if ">>>" in text and re.search(used, text):
            for string in strings_in(self._module.tree):
                if ">>>" in string and re.search(used, string) and not re.search(imported, string):
                    raise Refusal(f"a doctest uses {name}")

    def check_effects(self, binding: Binding, unloads: list[str] | None) -> None:
        """A module that acts on something that stays loaded must load on time."""
        module, project = absolute(binding.module, self._package), self._project
        member = f"{module}.{binding.alias.name}".lstrip(".")
        direct = member if binding.origin and self._find(member) else module
        gone = set(unloads or ())
        for name in [direct] if unloads is None else unloads:
            if project.accepts(name):
                continue
            if name in LINE_EDITORS and (name == direct or project.asks_for_input):
                raise Refusal(f"it has an effect: {name} gives line editing to every input()")
            file = self._find(name)
            for effect in effects_of(file) if file else ():
                if self._may_be_missed(effect, gone):
                    project.effects_met[name] = None
                    place = f"{os.path.relpath(file, project.root)}:{effect.line}"
                    raise Refusal(f"it has an effect: {place} acts on {effect.target} as it loads")

    def _may_be_missed(self, effect: Effect, gone: set[str]) -> bool:
        owners = [effect.target.partition(".")[0], *prefixes(effect.target)]
        owner = next(filter(self._find, reversed(owners)), "")
        if not owner:
            # Only the trial can tell whether a library's decorator does more than wrap, and
            # whether a library whose objects are changed has any other user.
            is_standard = owners[0] in sys.stdlib_module_names
            return effect.kind in ("call", "import") or (effect.kind == "store" and is_standard)
        # An object goes with its module, but a function may do anything.
        is_function = effect.kind == "call" and effect.target.rpartition(".")[0] == owner
        return is_function or owner not in gone

    def lost_attributes(self, unloads: Sequence[str]) -> dict[str, list[str]]:
        """The public submodules that `import package` has loaded, and no longer would.

        Its users may read them as attributes. They are listed under the package's `__init__.py`.
        """
        loading = {self._path, *(real_path(outer["file"]) for outer in self.through)}
        gone, lost = set(unloads), dict[str, list[str]]()
        for name in unloads:
            parent, _, child = name.rpartition(".")
            if parent and parent not in gone and "._" not in f".{name}":
                file = self._find(parent)
                if file and real_path(file) in loading:
                    lost.setdefault(file, []).append(child)
        return lost

    def _find(self, module: str) -> str:
        return self._project.find_module(module, self._path)

    def check_value(self, binding: Binding) -> None:
        """A later import could see a later value."""
        origin = absolute(binding.origin, self._package)
        if origin and (place := self._readers.assigner(origin, binding.alias.name)):
            raise Refusal(f"{place} changes {origin}.{binding.alias.name} after it is imported")

    @cached_property
    def _run_at_exit(self) -> set[str]:
        """The functions that this file gives to atexit, and those in it that they call."""
        names = self._module.names
        registers = {"atexit.register"}
        registers |= {b.name for b in self._module.bindings if b.origin == "atexit"}
        calls = (call for call, _ in names.calls if dotted_name(call.func) in registers)
        found = [last_name(call.args[0]) for call in calls if call.args]
        functions = [node for node in names.scopes if isinstance(node, Function)]
        found += [f.name for f in functions if registers & {*map(dotted_name, f.decorator_list)}]
        for name in found:
            for call, context in names.calls:
                is_inside = any(function.name == name for function in context.scope.functions)
                is_local = dotted_name(call.func).removeprefix("self.").isidentifier()
                if is_inside and is_local and last_name(call.func) not in found:
                    found.append(last_name(call.func))
        return set(found)

    def check_use(self, use: Use) -> None:
        """For a use that an import in its function is to serve."""
        name, line, scope = use.dotted.partition(".")[0], use.node.lineno, use.context.scope
        if not holders_of(use):
            raise Refusal(f"{name} is used on line {line}, in a lambda that no function holds")
        if any(function.name == "__del__" for function in scope.functions):
            raise Refusal(f"__del__ uses {name} on line {line}, and cannot import at exit")
        # By then, whatever loads concurrent.futures.thread fails.
        if any(function.name in self._run_at_exit for function in scope.functions):
            raise Refusal(f"{name} is used on line {line} at exit, when an import may fail")
        if isinstance(scope.node, ast.ClassDef) and name in scope.bound:
            raise Refusal(f"the class that uses {name} on line {line} also binds it")
        for function in scope.functions:
            if name in self._module.names.scopes[function].bound:
                raise Refusal(f"{function.name}() has a variable called {name}")
        for call, context in self._module.names.calls:
            if context.scope.node in scope.functions and dotted_name(call.func) == "locals":
                raise Refusal(f"locals() on line {call.lineno} would gain {name}")

    @cached_property
    def _readers_but_records(self) -> AnnotationReaders:
        return AnnotationReaders(self._module.file, self._module.names, with_records=False)

    def _reader_of(self, use: Use) -> str:
        """A dataclass does not resolve an annotation that is text already, but others may."""
        annotation, reader = use.context.annotation, self._module.reader(use)
        if not reader or not annotation or use.context.evaluated:
            return reader
        name = use.dotted.partition(".")[0]
        is_marker = any(b.name == name and b.module in MARKERS for b in self._module.bindings)
        is_marker |= not FIELD_MARKERS.isdisjoint(use.dotted.split("."))
        if is_marker or self._readers_but_records.reader(annotation):
            return reader
        return self._record_readers.first

    def check_annotation(self, use: Use) -> None:
        """For a use that will be left without a value."""
        annotation, reader = use.context.annotation, self._reader_of(use)
        if annotation and not reader:
            owner = annotation.owner
            scope = self._module.names.scopes[owner] if isinstance(owner, Function) else None
            qualified = (scope or annotation.scope).name
            reader = self._readers.hint_reader(self._path, qualified) if qualified else ""
        if reader:
            raise Refusal(f"{reader} may read the annotation on line {use.node.lineno} at run time")

    def _submodules(self, binding: Binding, unloads: Sequence[str]) -> list[str]:
        """Importing `a.b` also sets the attribute `b` of `a`, on which other code may count."""
        module = absolute(binding.module, self._package)
        loaded = set(prefixes(module))
        member = f"{module}.{binding.alias.name}"
        if binding.origin and (member in unloads or self._find(member)):
            loaded.add(member)
        gone = set(unloads)
        loaded |= {name for name in gone if "." in name and name.rpartition(".")[0] not in gone}
        return sorted(loaded)

    def check_submodules(self, binding: Binding, unloads: list[str], served: set[str]) -> None:
        for name in self._submodules(binding, unloads):
            parent, _, child = name.rpartition(".")
            if self._module.is_package and parent == self._package:
                self._check_child(child)
                if child in served:
                    continue
            elif self._parent_imports(parent, name):
                continue
            if place := self._readers.implier(name, self._path):
                self._project.effects_met[name] = None
                raise Refusal(f"{place} reads {name} without importing it")

    def _parent_imports(self, parent: str, name: str) -> bool:
        file = self._find(parent)
        if file:
            return name in self._readers.references(file)["imported"]
        return is_within(name, "os.path") or name in _always_imported(parent)

    @cached_property
    def _plain_imports(self) -> dict[str, list[Binding]]:
        """By the name that they bind. Those whose name nothing uses are left out."""
        found: dict[str, list[Binding]] = {}
        for binding in self._module.bindings:
            if not binding.origin and binding.name in self._module.names.uses:
                found.setdefault(binding.name, []).append(binding)
        return found

    @cached_property
    def _imported_children(self) -> set[str]:
        bindings = self._module.bindings
        return {item.name for item in bindings if is_submodule(item, item.name, self._package)}

    def own_impliers(self, binding: Binding, unloads: Sequence[str]) -> Iterator[tuple[str, Use]]:
        """This module's reads of such a submodule, through another import's name."""
        module = self._module
        own = "" if binding.origin or binding.alias.asname else binding.name
        groups = (group for name, group in self._plain_imports.items() if name != own)
        others = [other for group in groups for other in group]
        for name in self._submodules(binding, unloads):
            parent = name.rpartition(".")[0]
            is_child = module.is_package and parent == self._package
            if not is_child and self._parent_imports(parent, name):
                continue
            for other in (other for other in others if not is_within(other.module, name)):
                target = other.name if other.binds_parent else other.module
                for use in module.uses(other):
                    is_read = use.context.evaluated or module.reader(use)
                    if is_read and is_within(target + use.dotted.removeprefix(other.name), name):
                        yield name, use

    def _check_child(self, child: str) -> None:
        """In a package's `__init__`, that attribute is a global."""
        names = self._module.names
        if child in self._imported_children:
            return
        if child in names.top.bound:
            raise Refusal(f"importing the submodule {child} later would replace the name {child}")
        if uses := names.global_uses(child):
            raise Refusal(f"line {uses[0].node.lineno} needs the submodule {child} that it loads")

    def check_table(self, binding: Binding) -> None:
        """For a name that `__getattr__` is to supply."""
        name = binding.name
        if binding.binds_parent:
            raise Refusal(f"others use {name}, and a module __getattr__ cannot load its submodule")
        self._check_stars(name, 0)
        beside = module_file(os.path.join(os.path.dirname(self._path), name))
        if self._module.is_package and beside and not is_submodule(binding, name, self._package):
            raise Refusal(f"importing the submodule {name} later would replace the name {name}")

    @cached_property
    def _stars(self) -> list[tuple[int, set[str] | None]]:
        """The line of each `import *`, and the names that it binds if the source shows them."""
        stars = []
        for node, _ in imports_in(self._module.tree) if self._module.last_star else ():
            if node.names[0].name == "*":
                file = self._find(absolute(Binding(node, node.names[0]).origin, self._package))
                stars.append((node.lineno, Module(file).star_names if file else None))
        return stars

    def _check_stars(self, name: str, after: int) -> None:
        for line, names in self._stars:
            if line > after and (names is None or name in names):
                raise Refusal(f"the `import *` on line {line} may bind {name} too")


@cache
def _always_imported(package: str) -> set[str]:
    """What a library's `__init__.py` imports outside any block, as psycopg's does its `errors`."""
    try:
        body = parse(read_bytes(library_file(package))).body
    except Refusal:
        return set()
    eager = (node for node in body if not getattr(node, "is_lazy", False))
    if any("__lazy_modules__" in map(dotted_name, getattr(node, "targets", [])) for node in body):
        return set()
    return {
        name
        for binding in (binding for node in eager for binding in bindings_of(node))
        for name in prefixes(
            f"{absolute(binding.origin, package)}.{binding.alias.name}".lstrip(".")
        )
    }


def is_submodule(binding: Binding, child: str, package: str) -> bool:
    """Whether it is like `from . import child`."""
    origin = absolute(binding.origin, package)
    return origin == package and binding.alias.name == child == binding.name
