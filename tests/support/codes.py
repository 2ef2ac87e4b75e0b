"""Finds the issue codes that the source can raise, by following each `code` argument back to its texts.

A text that only stands in a comparison, a comment or a constant that nothing passes on is not found.
"""

import ast
from collections import defaultdict
from itertools import product

_MAKERS = ("UserError", "Issue.error", "Issue.warning", "Issue.note")  # the code is their first argument


def raised_codes(sources):
    return _Flow([ast.parse(source) for source in sources]).codes()


class _Flow:
    """It goes by names alone, so two functions or constants of one name count as one."""

    def __init__(self, modules):
        self._scopes, self._calls, self._bound, self._functions = (
            {},
            defaultdict(list),
            defaultdict(list),
            defaultdict(list),
        )
        for module in modules:
            self._index(module, (module,))

    def codes(self):
        arguments = []
        for call in (call for calls in self._calls.values() for call in calls):
            name = ast.unparse(call.func)
            if name in _MAKERS:
                arguments += call.args[:1]
            elif name == "Issue" or (name == "cls" and call.args and ast.unparse(call.args[0]).startswith("Severity.")):
                arguments += call.args[1:2]
            elif name == "replace":
                arguments += [one.value for one in call.keywords if one.arg == "code"]
        return {text for argument in arguments for text in self._texts(argument, frozenset())}

    def _index(self, node, scopes):
        self._scopes[node] = scopes
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                self._calls[name].append(node)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.NamedExpr(target=ast.Name(id=name)):
                self._bound[scopes[-1], name].append(node.value)
                self._bound[None, name] += [node.value] * (len(scopes) == 1)  # for the modules that import it
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
                for name, value in zip(names, values, strict=False):
                    self._bound[scopes[-1], ast.unparse(name)].append(value)
            case ast.FunctionDef():
                self._functions[node.name].append(node)
                scopes = (*scopes, node)
        for child in ast.iter_child_nodes(node):
            self._index(child, scopes)

    def _texts(self, node, seen):
        if node in seen:
            return set()
        seen |= {node}
        match node:
            case ast.Constant(value=str(text)):
                return {text}
            case ast.JoinedStr(values=pieces):
                return set(map("".join, product(*(self._texts(piece, seen) for piece in pieces))))
        return {text for origin in self._origins(node) for text in self._texts(origin, seen)}

    def _origins(self, node):
        """Return the expressions that this one may take its value from."""
        match node:
            case ast.Name(id=name):
                for scope in reversed(self._scopes[node]):
                    if origins := [*self._bound[scope, name], *self._passed_as(name, scope)]:
                        return origins
                return self._bound[None, name]
            case ast.IfExp():
                return [node.body, node.orelse]
            case ast.BoolOp(values=values) | ast.Dict(values=values):
                return values
            case ast.FormattedValue(value=value) | ast.Subscript(value=value):
                return [value]
            case ast.Call(func=ast.Attribute(value=table, attr="get")):
                return [table, *node.args[1:]]
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                bodies = (one for function in self._functions[name] for one in ast.walk(function))
                return [one.value for one in bodies if isinstance(one, ast.Return) and one.value]
        return []

    def _passed_as(self, name, function):
        if isinstance(function, ast.FunctionDef):
            names = [one.arg for one in function.args.args if one.arg not in ("self", "cls")]
            for call in self._calls[function.name]:
                yield from (value for key, value in zip(names, call.args, strict=False) if key == name)
                yield from (one.value for one in call.keywords if one.arg == name)
