"""What a file declares, read from its syntax alone."""

import ast
import re
from dataclasses import dataclass, field
from functools import cache

from gauntlet import Token
from language_server import lines_of

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Scope:
    """A class or a module."""

    bases: list[Token] = field(default_factory=list)
    members: dict[str, list[Token]] = field(default_factory=dict)


@cache
def outline_of(path: str) -> "Outline":
    return Outline(path)


class Outline:
    def __init__(self, path: str) -> None:
        self.path = path
        self.declarations: list[tuple[Token, str, str]] = []
        self.classes: dict[Token, Scope] = {}
        self.owners: dict[Token, Scope] = {}
        self.parameters: dict[Token, dict[str, Token]] = {}
        self.functions_by_parameter: dict[Token, Token] = {}
        self.docstring_lines: set[int] = set()
        self.visit(ast.parse("\n".join(lines_of(path))), Scope(), None)

    def visit(self, parent: ast.AST, scope: Scope, instance: Scope | None) -> None:
        """`instance` is the class that `self` stands for."""
        is_class = scope in self.classes.values()
        for node in ast.iter_child_nodes(parent):
            match node:
                case ast.ClassDef():
                    token = self.name_of(node)
                    self.declare(token, node.name, "type", scope)
                    self.classes[token] = Scope([base for it in node.bases if (base := self.last_name(it))])
                    self.visit(node, self.classes[token], None)
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self.declare(self.name_of(node), node.name, "method" if is_class else "function", scope)
                    self.declare_parameters(node)
                    self.visit(node, Scope(), scope if is_class else instance)
                case ast.Name(ctx=ast.Store()) if is_class:
                    self.declare(self.token(node.lineno, node.col_offset), node.id, "field", scope)
                case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()) if instance:
                    if token := self.last_name(node):
                        self.declare(token, node.attr, "field", instance)
                case ast.Expr(value=ast.Constant(value=str()), end_lineno=int(last)):
                    self.docstring_lines.update(range(node.lineno, last + 1))
                case ast.comprehension():
                    pass
                case _:
                    self.visit(node, scope, instance)

    def declare(self, token: Token, name: str, kind: str, scope: Scope) -> None:
        # The interpreter finds special names by their spelling.
        if name not in scope.members and not re.fullmatch(r"__\w+__|_", name):
            self.declarations.append((token, name, kind))
        scope.members.setdefault(name, []).append(token)
        self.owners[token] = scope

    def declare_parameters(self, node: Function) -> None:
        function = self.name_of(node)
        self.parameters[function] = {}
        arguments = node.args
        for it in [
            *arguments.posonlyargs,
            *arguments.args,
            arguments.vararg,
            *arguments.kwonlyargs,
            arguments.kwarg,
        ]:
            if it and it.arg not in ("self", "cls", "_"):
                token = self.token(it.lineno, it.col_offset)
                self.declarations.append((token, it.arg, "parameter"))
                # No caller can name the others, so an override is free to call them something else.
                if it in arguments.args + arguments.kwonlyargs:
                    self.parameters[function][it.arg] = token
                    self.functions_by_parameter[token] = function

    def token(self, line: int, byte: int) -> Token:
        return Token(self.path, line, len(lines_of(self.path)[line - 1].encode()[:byte].decode()) + 1)

    def name_of(self, node: Function | ast.ClassDef) -> Token:
        keywords = re.findall(r"^.*?\b(?:def|class)\s+", lines_of(self.path)[node.lineno - 1])[0]
        return Token(self.path, node.lineno, len(keywords) + 1)

    def last_name(self, node: ast.expr) -> Token | None:
        match node:
            case ast.Subscript():
                return self.last_name(node.value)
            case ast.Name(id=name) | ast.Attribute(attr=name) if node.end_lineno and node.end_col_offset:
                return self.token(node.end_lineno, node.end_col_offset - len(name.encode()))
            case _:
                return None
