"""Finds every name that a module reads or binds, with its scope and what it is used for."""

import ast
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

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
    rest = ""
    while type(node) is ast.Attribute:
        rest, node = f".{node.attr}{rest}", node.value
    return node.id + rest if type(node) is ast.Name else ""


def last_name(node: ast.AST) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")


def is_type_checking(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING"


def is_main_block(node: ast.If) -> bool:
    tests = "__name__ == '__main__'", "'__main__' == __name__"
    test = node.test
    if not isinstance(test, ast.Compare):
        return False
    sides = map(last_name, [test.left, *test.comparators])
    return "__name__" in sides and ast.unparse(test) in tests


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
            node, context = self._stack.pop()
            VISITORS.get(type(node), Names._visit_children)(self, node, context)

    def global_uses(self, name: str) -> list[Use]:
        return in_order(use for use in self.uses.get(name, []) if _is_global(name, use))

    def _push(self, nodes: Iterable[ast.AST | None], context: Context) -> None:
        for node in nodes:
            if node:
                self._stack.append((node, context))

    def _bind(self, name: str | None, line: int, context: Context) -> None:
        if name:
            context.scope.bound.setdefault(name, []).append(context.class_line or line)

    def _read(self, node: ast.expr, context: Context, called: bool = False) -> None:
        dotted = dotted_name(node)
        if dotted:
            use = Use(dotted, node, context, called)
            self.uses.setdefault(dotted.partition(".")[0], []).append(use)
        else:
            self._stack.append((node.value if isinstance(node, ast.Attribute) else node, context))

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
            runs = evaluated and context.evaluated
            self._push([node], context._replace(annotation=self.annotations[-1], evaluated=runs))

    def _visit_children(self, node: ast.AST, context: Context) -> None:
        for field in node._fields:
            value: Any = getattr(node, field, None)
            for child in value if type(value) is list else (value,):
                # Operators and the like have no fields, and so no names.
                if getattr(child, "_fields", None):
                    self._stack.append((child, context))

    def _visit_name(self, node: ast.Name, context: Context) -> None:
        if isinstance(node.ctx, ast.Load):
            self._read(node, context)
        else:
            self._bind(node.id, node.lineno, context)

    def _visit_constant(self, node: ast.Constant, context: Context) -> None:
        if context.annotation and isinstance(node.value, str):
            self._visit_quoted(node, node.value, context)

    def _visit_walrus(self, node: ast.NamedExpr, context: Context) -> None:
        self._push([node.value], context)
        while isinstance(context.scope.node, Comprehension) and context.scope.parent:
            context = context._replace(scope=context.scope.parent)
        self._push([node.target], context)

    def _visit_choice(self, node: ast.IfExp | ast.BoolOp, context: Context) -> None:
        first, *others = ast.iter_child_nodes(node)
        self._push([first], context)
        self._push(others, context._replace(conditional=True))

    def _visit_import(self, node: ast.Import | ast.ImportFrom, context: Context) -> None:
        for alias in node.names:
            self._bind(alias.asname or alias.name.partition(".")[0], node.lineno, context)

    def _visit_global(self, node: ast.Global, context: Context) -> None:
        context.scope.globals.update(node.names)
        self.declared_global.update(dict.fromkeys(node.names, node.lineno))

    def _visit_if(self, node: ast.If, context: Context) -> None:
        branch = context._replace(conditional=True)
        self._push([node.test], context)
        self._push(node.orelse, branch)
        if is_type_checking(node):
            branch = branch._replace(evaluated=False)
        elif context.scope is self.top and is_main_block(node):
            branch = branch._replace(main_block=node)
        self._push(node.body, branch)

    def _visit_type_alias(self, node: Any, context: Context) -> None:
        self._push([node.name], context)
        self._annotate([node.value], node, context, False)

    def _visit_branch(self, node: ast.AST, context: Context) -> None:
        self._visit_children(node, context._replace(conditional=True))

    def _visit_handler(self, node: ast.ExceptHandler, context: Context) -> None:
        self._bind(node.name, node.lineno, context)
        self._visit_branch(node, context)

    def _visit_pattern(
        self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping, context: Context
    ) -> None:
        name = node.rest if isinstance(node, ast.MatchMapping) else node.name
        self._bind(name, node.lineno, context)
        self._visit_children(node, context)

    def _visit_augmented(self, node: ast.AugAssign, context: Context) -> None:
        if isinstance(node.target, ast.Name):
            self._read(node.target, context)
        self._visit_children(node, context)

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
        if not context.kind:
            context = context._replace(kind="call")
        self._read(node.func, context, called=True)
        arguments = node.args + [keyword.value for keyword in node.keywords]
        if (name := last_name(node.func)) in ("cast", "TypeVar"):
            types = arguments[:1] if name == "cast" else arguments[1:]
            types = [argument for argument in types if isinstance(argument, ast.Constant)]
            self._annotate(types, node, context, False)
            arguments = [argument for argument in arguments if argument not in types]
        if context.annotation and context.evaluated:
            context = context._replace(annotation=None)
        self._push(arguments, context)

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


# Any other node is only a way to its children.
VISITORS: dict[type | None, Callable[[Names, Any, Context], None]] = {
    ast.Name: Names._visit_name,
    ast.Attribute: Names._read,
    ast.Constant: Names._visit_constant,
    ast.Call: Names._visit_call,
    ast.Subscript: Names._visit_subscript,
    ast.NamedExpr: Names._visit_walrus,
    ast.ClassDef: Names._visit_class,
    ast.Global: Names._visit_global,
    ast.AnnAssign: Names._visit_variable,
    ast.AugAssign: Names._visit_augmented,
    ast.If: Names._visit_if,
    ast.ExceptHandler: Names._visit_handler,
    getattr(ast, "TypeAlias", None): Names._visit_type_alias,
    **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda], Names._visit_function),
    **dict.fromkeys(
        [ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp], Names._visit_comprehension
    ),
    **dict.fromkeys([ast.IfExp, ast.BoolOp], Names._visit_choice),
    **dict.fromkeys([ast.Import, ast.ImportFrom], Names._visit_import),
    **dict.fromkeys([ast.match_case, ast.For, ast.While], Names._visit_branch),
    **dict.fromkeys([ast.MatchAs, ast.MatchStar, ast.MatchMapping], Names._visit_pattern),
}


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
