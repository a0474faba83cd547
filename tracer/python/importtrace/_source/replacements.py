"""A changed file as statements to write in place of the old ones, for those who apply no patch."""

import ast
from difflib import SequenceMatcher

from .source_file import Json, Refusal, Source, first_line, last_line
from .statements import Import

BLOCKS = "body", "orelse", "finalbody"
Groups = list[list[ast.stmt]]


def _clauses(node: ast.stmt) -> list[ast.AST]:
    return [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    return [block for part in _clauses(node) for key in BLOCKS if (block := getattr(part, key, []))]


def _head(node: ast.stmt) -> str:
    """All of a statement but the statements that it holds."""
    words: list[object] = [type(node), len(_blocks(node))]
    for part in _clauses(node):
        for key, value in ast.iter_fields(part):
            if key not in (*BLOCKS, "handlers", "cases"):
                items = value if isinstance(value, list) else [value]
                words += [key, *(ast.dump(i) if isinstance(i, ast.AST) else i for i in items)]
    return repr(words)


def _successors(old: list[ast.stmt], new: list[ast.stmt]) -> Groups:
    """What stands in place of each old statement. A simple neighbour takes in what was added."""
    groups: Groups = [[] for _ in old]
    matcher = SequenceMatcher(None, [*map(_head, old)], [*map(_head, new)], autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        nodes = new[first:last]
        if start == end:
            after = start == len(old) or (start and _blocks(old[start]))
            groups[start - bool(after)] += nodes
            continue
        for offset, node in enumerate(nodes):
            groups[min(start + offset, end - 1)].append(node)
    return groups


def _one_line(source: Source, node: ast.stmt) -> str:
    is_short = node.lineno == last_line(node) and not isinstance(node, Import)
    return source.text[slice(*source.span(node))] if is_short else ast.unparse(node)


def _replace(old: Source, new: Source, node: ast.stmt, group: list[ast.stmt]) -> Json:
    if not isinstance(node, Import) and not old.starts_line(node):
        raise Refusal(f"line {node.lineno} starts with another statement")
    if not any(map(_blocks, group)):
        text = "; ".join(_one_line(new, item) for item in group) or "pass"
    elif node.col_offset or group[0].col_offset:
        raise Refusal("the text would need indenting")
    else:
        text = new.text[new.offset(first_line(group[0])) : new.span(group[-1])[1]]
    respells = bool(group) and all(isinstance(item, Import) for item in [node, *group])
    return {"line": first_line(node), "text": text.replace(new.newline, "\n"), "respells": respells}


def _in_block(
    old: Source, new: Source, before: list[ast.stmt], after: list[ast.stmt]
) -> list[Json]:
    found = []
    for node, group in zip(before, _successors(before, after), strict=True):
        if len(group) == 1 and _head(node) == _head(group[0]):
            try:
                pairs = zip(_blocks(node), _blocks(group[0]), strict=True)
                found += [edit for pair in pairs for edit in _in_block(old, new, *pair)]
                continue
            except Refusal:
                pass  # The statement is given whole, then.
        found.append(_replace(old, new, node, group))
    return found


def replacements(old: Source, new: Source) -> list[Json]:
    """Each has the `line` where an old statement starts, and the `text` for it. That is one line,
    except at the top level, which needs no indentation. Empty if the change has no such form."""
    try:
        return _in_block(old, new, old.tree.body, new.tree.body)
    except Refusal:
        return []
