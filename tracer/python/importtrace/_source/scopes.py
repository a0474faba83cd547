"""Finds every name that a module reads or binds, with its scope and what it is used for."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from .source_file import Refusal, last_line, parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

# Outside an annotation, a string in the brackets of these is a type too.
GENERICS = {"Optional", "Union", "Callable", "Type", "List", "Dict", "Set", "Tuple", "Sequence"}
GENERICS |= {"Iterable", "Iterator", "Mapping", "list", "dict", "set", "tuple", "type"}


class Scope:
    def __init__(self, node: ast.AST, parent: "Scope | None" = None) -> None:
        self.node, self.parent = node, parent
        self.bound: dict[str, list[int]] = {}
        self.globals: set[str] = set()
        # The functions that hold this scope, outermost first.
        self.functions: list[Function] = list(parent.functions) if parent else []
        if isinstance(node, Function):
            self.functions.append(node)
        self.runs_later: bool = isinstance(node, Function | ast.Lambda) or bool(
            parent and parent.runs_later
        )
        names = parent.name if parent else "", getattr(node, "name", "")
        self.name: str = ".".join(filter(None, names))


class Annotation(NamedTuple):
    node: ast.expr
    owner: ast.AST  # the function of a signature, or else the statement
    scope: Scope


class Context(NamedTuple):
    scope: Scope
    kind: str = ""
    annotation: Annotation | None = None
    evaluated: bool = True
    conditional: bool = False
    main_block: ast.If | None = None
    class_line: int = 0  # where the statement of a class body ends, and so binds its names


class Use(NamedTuple):
    dotted: str  # the name, with the attributes read from it
    node: ast.expr  # the name, or the string that holds it
    context: Context
    called: bool


def in_order(uses: Iterable[Use]) -> list[Use]:
    return sorted(uses, key=lambda use: (use.node.lineno, use.node.col_offset))


def dotted_name(node: ast.AST) -> str:
    """`a.b.c`, or "" for any other kind of expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")


def is_type_checking(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING"


def is_main_block(node: ast.If) -> bool:
    tests = "__name__ == '__main__'", "'__main__' == __name__"
    return isinstance(node.test, ast.Compare) and ast.unparse(node.test) in tests


class Names:
    """It keeps its own stack, since generated code nests deeper than Python may recurse."""

    def __init__(self, tree: ast.Module, lazy_annotations: bool) -> None:
        self.top = Scope(tree)
        self.uses: dict[str, list[Use]] = {}
        self.calls: list[tuple[ast.Call, Context]] = []
        self.scopes: dict[ast.AST, Scope] = {}
        self.declared_global: dict[str, int] = {}
        self.annotations: list[Annotation] = []
        self._lazy_annotations = lazy_annotations
        self._stack: list[tuple[ast.AST, Context]] = [(tree, Context(self.top))]
        while self._stack:
            self._visit(*self._stack.pop())

    def global_uses(self, name: str) -> list[Use]:
        return in_order(use for use in self.uses.get(name, []) if _is_global(name, use))

    def _push(self, nodes: Iterable[ast.AST | None], context: Context) -> None:
        self._stack += [(node, context) for node in nodes if node]

    def _bind(self, name: str | None, line: int, context: Context) -> None:
        if name:
            context.scope.bound.setdefault(name, []).append(context.class_line or line)

    def _read(self, node: ast.expr, context: Context, called: bool = False) -> None:
        dotted = dotted_name(node)
        if dotted:
            use = Use(dotted, node, context, called)
            self.uses.setdefault(dotted.partition(".")[0], []).append(use)
        else:
            self._push(ast.iter_child_nodes(node) if last_name(node) else [node], context)

    def _enter(self, node: ast.AST, context: Context, kind: str = "") -> Context:
        scope = self.scopes[node] = Scope(node, context.scope)
        for parameter in getattr(node, "type_params", []):
            self._annotate([getattr(parameter, "bound", None)], parameter, context, False)
        return context._replace(scope=scope, kind=context.kind or kind, class_line=0)

    def _annotate(
        self, nodes: Iterable[ast.expr | None], owner: ast.AST, context: Context, evaluated: bool
    ) -> None:
        for node in filter(None, nodes):
            self.annotations.append(Annotation(node, owner, context.scope))
            inner = context._replace(annotation=self.annotations[-1])
            self._push([node], inner._replace(evaluated=evaluated and context.evaluated))

    def _visit(self, node: ast.AST, context: Context) -> None:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            self._bind(node.id, node.lineno, context)
        elif isinstance(node, ast.Name | ast.Attribute):
            self._read(node, context)
        elif isinstance(node, ast.Constant):
            if context.annotation and isinstance(node.value, str):
                self._visit_quoted(node, node.value, context)
        elif isinstance(node, ast.Call):
            self._visit_call(node, context)
        elif isinstance(node, ast.Subscript):
            self._visit_subscript(node, context)
        elif isinstance(node, Function | ast.Lambda):
            self._visit_function(node, context)
        elif isinstance(node, Comprehension):
            self._visit_comprehension(node, context)
        elif isinstance(node, ast.NamedExpr):
            self._push([node.value], context)
            while isinstance(context.scope.node, Comprehension) and context.scope.parent:
                context = context._replace(scope=context.scope.parent)
            self._push([node.target], context)
        elif isinstance(node, ast.IfExp | ast.BoolOp):
            first, *others = ast.iter_child_nodes(node)
            self._push([first], context)
            self._push(others, context._replace(conditional=True))
        elif isinstance(node, ast.expr):
            self._push(ast.iter_child_nodes(node), context)
        else:
            self._visit_statement(node, context)

    def _visit_statement(self, node: ast.AST, context: Context) -> None:
        if isinstance(node, ast.ClassDef):
            self._visit_class(node, context)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                self._bind(alias.asname or alias.name.partition(".")[0], node.lineno, context)
        elif isinstance(node, ast.Global):
            context.scope.globals.update(node.names)
            self.declared_global.update(dict.fromkeys(node.names, node.lineno))
        elif isinstance(node, ast.AnnAssign):
            self._visit_variable(node, context)
        elif isinstance(node, ast.If):
            branch = context._replace(conditional=True)
            self._push([node.test], context)
            self._push(node.orelse, branch)
            if is_type_checking(node):
                branch = branch._replace(evaluated=False)
            elif context.scope is self.top and is_main_block(node):
                branch = branch._replace(main_block=node)
            self._push(node.body, branch)
        elif type(node).__name__ == "TypeAlias":
            self._push([vars(node)["name"]], context)
            self._annotate([vars(node)["value"]], node, context, False)
        else:
            if isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar):
                self._bind(node.name, node.lineno, context)
            elif isinstance(node, ast.MatchMapping):
                self._bind(node.rest, node.lineno, context)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self._read(node.target, context)
            if isinstance(node, ast.ExceptHandler | ast.match_case | ast.For | ast.While):
                context = context._replace(conditional=True)
            self._push(ast.iter_child_nodes(node), context)

    def _visit_quoted(self, node: ast.Constant, text: str, context: Context) -> None:
        try:
            tree = parse(f"({text}\n)")
        except Refusal:
            return
        for inner in ast.walk(tree):
            ast.copy_location(inner, node)
        self._push(tree.body, context._replace(evaluated=False))

    def _visit_call(self, node: ast.Call, context: Context) -> None:
        self.calls.append((node, context))
        context = context._replace(kind=context.kind or "call")
        self._read(node.func, context, called=True)
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        name = last_name(node.func)
        types = arguments[:1] if name == "cast" else arguments[1:] if name == "TypeVar" else []
        types = [argument for argument in types if isinstance(argument, ast.Constant)]
        self._annotate(types, node, context, False)
        others = (argument for argument in arguments if argument not in types)
        self._push(others, context._replace(annotation=None) if context.evaluated else context)

    def _visit_subscript(self, node: ast.Subscript, context: Context) -> None:
        self._push([node.value], context)
        name = last_name(node.value)
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if context.annotation and name in ("Literal", "Annotated"):
            values = items[name == "Annotated" :]
            items = [i for i in items if i not in values or not isinstance(i, ast.Constant)]
        elif not context.annotation and name in GENERICS:
            self._annotate((i for i in items if isinstance(i, ast.Constant)), node, context, False)
        self._push(items, context)

    def _visit_variable(self, node: ast.AnnAssign, context: Context) -> None:
        local = isinstance(context.scope.node, Function)
        if node.value or local or not isinstance(node.target, ast.Name):
            self._push([node.target], context)
        self._annotate([node.annotation], node, context, not local and not self._lazy_annotations)
        if last_name(node.annotation) == "TypeAlias" and isinstance(node.value, ast.Constant):
            self._annotate([node.value], node.value, context, False)
        else:
            self._push([node.value], context)

    def _decorate(self, node: Function | ast.ClassDef, context: Context) -> None:
        self._bind(node.name, node.lineno, context)
        for decorator in node.decorator_list:
            self._read(decorator, context._replace(kind="decorator"), called=True)

    def _visit_function(self, node: Function | ast.Lambda, context: Context) -> None:
        given = node.args
        every = *given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg
        parameters = list(filter(None, every))
        self._push([*given.defaults, *given.kw_defaults], context._replace(kind="default"))
        inner = self._enter(node, context)._replace(kind="", conditional=False)
        for parameter in parameters:
            self._bind(parameter.arg, node.lineno, inner)
        if isinstance(node, ast.Lambda):
            self._push([node.body], inner)
            return
        self._decorate(node, context)
        annotations = [*(parameter.annotation for parameter in parameters), node.returns]
        self._annotate(annotations, node, context, not self._lazy_annotations)
        self._push(node.body, inner)

    def _visit_class(self, node: ast.ClassDef, context: Context) -> None:
        self._decorate(node, context)
        self._push([*node.bases, *node.keywords], context._replace(kind="base class"))
        inner = self._enter(node, context, "class body")
        for statement in node.body:
            self._push([statement], inner._replace(class_line=last_line(statement)))

    def _visit_comprehension(self, node: Comprehension, context: Context) -> None:
        first = node.generators[0]
        self._push([first.iter], context._replace(kind=context.kind or "comprehension"))
        others = (child for child in ast.iter_child_nodes(node) if child is not first)
        self._push([first.target, *first.ifs, *others], self._enter(node, context, "comprehension"))


def _is_global(name: str, use: Use) -> bool:
    scope = use.context.scope
    while scope.parent and name not in scope.globals:
        if not isinstance(scope.node, ast.ClassDef):
            if name in scope.bound:
                return False
        elif scope is use.context.scope and name in scope.bound:
            # A class body reads the global until it has bound its own. Type checkers look past it.
            return min(scope.bound[name]) >= use.node.lineno or not use.context.evaluated
        scope = scope.parent
    return True
