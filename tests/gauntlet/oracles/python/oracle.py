"""Answers the gauntlet's questions with pyright. The arguments are its folder and an unedited project.

One rename leaves out overrides, their parameters, and the other parts of a union, so it is repeated
from those. The class hierarchy is what pyright says the bases are.
"""

import sys
from functools import cache
from pathlib import Path

from diagnostics import Checker
from gauntlet import OUTSIDE, THROUGH_OUTSIDE, UNRESOLVED, Family, Token, serve
from language_server import LanguageServer, lines_of, word_at, words_in
from outline import Scope, outline_of

PYRIGHT, ORIGINAL = sys.argv[1:]
# Near the limit of its heap, pyright forgets every type that it has worked out.
COMMAND = ["node", "--max-old-space-size=6144", f"{PYRIGHT}/langserver.index.js", "--stdio"]
FILES = sorted(map(str, Path().rglob("*.py")))
CONSTRUCTORS = ("__init__", "__new__", "__init_subclass__")


@cache
def server() -> LanguageServer:
    started = LanguageServer(COMMAND, {}, {})
    # Until it has listed the project, a rename covers only some of it.
    next(it for it in started.messages() if "source files" in it.get("params", {}).get("message", ""))
    return started


@cache
def checker() -> Checker:
    return Checker(COMMAND, Path(ORIGINAL))


@cache
def words() -> dict[str, list[Token]]:
    return words_in(FILES)


@cache
def definitions(token: Token) -> list[Token]:
    return server().locations("definition", token)


@cache
def lineage(scope: Scope) -> frozenset[Scope]:
    bases = [outline_of(it.path).classes.get(it) for base in scope.bases for it in definitions(base)]
    return frozenset({scope}).union(*(lineage(base) for base in bases if base and base is not scope))


@cache
def lineages() -> list[frozenset[Scope]]:
    return [lineage(scope) for path in FILES for scope in outline_of(path).classes.values()]


def namesakes(declaration: Token, *, inherited: bool = True) -> set[Token]:
    """Its overloads, and the members that one class has or inherits together with it."""
    owner = outline_of(declaration.path).owners.get(declaration)
    if not owner:
        return set()
    related = {owner}.union(*(it for it in lineages() if inherited and owner in it))
    name = word_at(declaration)
    return {token for scope in related for token in scope.members.get(name, [])}


def ties(token: Token) -> set[Token]:
    function = outline_of(token.path).functions_by_parameter.get(token)
    if not function:
        return namesakes(token)
    name = word_at(token)
    functions = namesakes(function, inherited=word_at(function) not in CONSTRUCTORS)
    parameters = [outline_of(it.path).parameters.get(it, {}) for it in functions]
    return {it[name] for it in parameters if name in it}


class Pyright:
    def survey(self) -> tuple[list[str], list[tuple[Token, str, str]]]:
        return FILES, [it for path in FILES for it in outline_of(path).declarations]

    def family(self, declaration: Token, name: str, kind: str, new_name: str) -> Family:
        family = Family(set())
        pending, reached = [declaration], {declaration}
        for start in pending:
            if start.path not in FILES:
                family.refusal = OUTSIDE
                continue
            further = ties(start)
            if start not in family.tokens:
                edits = server().rename(start, new_name)
                if not edits and start == declaration:
                    family.refusal = "the tool offers no rename"
                found = {it for it in edits if it.path in FILES and word_at(it) == name} - family.tokens
                family.tokens |= found | {start}
                further |= {it for it in found if it in outline_of(it.path).functions_by_parameter}
                if kind in ("method", "field"):
                    further |= {it for token in found for it in definitions(token) if word_at(it) == name}
            pending += sorted(further - reached)
            reached |= further
        homes = {it.path for it in family.tokens}
        for token in sorted(set(words()[name]) - family.tokens):
            after = lines_of(token.path)[token.line - 1][token.column - 1 + len(name) :]
            if kind == "parameter" and token.path not in homes and not after.startswith("="):
                continue
            if token.line in outline_of(token.path).docstring_lines:
                family.apart[token] = "in a docstring"
            elif not definitions(token):
                family.apart[token] = UNRESOLVED
            elif any(it in reached and it.path not in FILES for it in definitions(token)):
                family.apart[token] = THROUGH_OUTSIDE
        return family

    def check(self, changed: list[str]) -> list[str]:
        return checker().errors(changed)


serve(Pyright())
