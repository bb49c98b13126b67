"""Answers the gauntlet's questions about C and C++ with clangd and clang.

The arguments are the folder that `prepare` filled, and one in which to keep what clangd says.
"""

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from compiler import Compiler
from database import read_database
from gauntlet import OUTSIDE, THROUGH_OUTSIDE, Family, Token, serve
from lexing import Setting, Word, words_of
from reading import Meaning, kept_reading
from symbols import SEVERAL, Namesakes, Project

KINDS = {
    **dict.fromkeys(("class", "struct", "enum", "type"), "type"),
    **dict.fromkeys(("property", "enumMember"), "field"),
    **{kind: kind for kind in ("method", "function", "parameter")},
}
STATIC_MEMBER_KINDS = {"function": "method", "variable": "field"}
LOOSE_OVERRIDE = "an override in a template whose base is dependent"
IN_MACRO = "in the body of a macro"
TWIN = "defined again in another program"


def kind_of(meaning: Meaning) -> str | None:
    if "constructorOrDestructor" in meaning.modifiers or not meaning.kind:
        return None
    static_member = STATIC_MEMBER_KINDS.get(meaning.kind) if "classScope" in meaning.modifiers else None
    return static_member or KINDS.get(meaning.kind)


def is_outside(token: Token) -> bool:
    return Path(token.path).is_absolute()


def within_reach(namesakes: Namesakes, parameter: Family) -> dict[Token, str]:
    """The tokens apart that lie between the parameter's namesakes, or that a macro could bring there."""
    first, last = min(parameter.tokens), max(parameter.tokens)
    meanings = namesakes.meanings.items()
    others = [token for token, it in meanings if it.kind == "parameter" and "declaration" in it.modifiers]
    start = max((it for it in others if it < first), default=Token(first.path, 0, 0))
    end = min((it for it in others if it > last), default=Token(first.path, sys.maxsize, 0))

    def is_within(token: Token) -> bool:
        # Only code must follow the declaration: a comment or another branch's heading may precede it.
        return token.path == first.path and (first if token in namesakes.meanings else start) < token < end

    return {token: rule for token, rule in parameter.apart.items() if rule == IN_MACRO or is_within(token)}


class Clangd:
    def __init__(self, folder: Path, store: Path) -> None:
        database, original = read_database(folder), folder / "original"
        self.reading = kept_reading(database, original, store)
        texts = {path: (original / path).read_text(encoding="utf-8") for path in self.reading.files}
        self.project = Project({path: list(words_of(path, it)) for path, it in texts.items()}, self.reading)
        self.compiler = Compiler(folder, database, self.reading, self.project)

    def survey(self) -> tuple[list[str], list[tuple[Token, str, str]]]:
        names = self.project.names.items()
        found = [(token, name, kind) for name, it in names for token, kind in self.declarations(it)]
        return self.reading.files, sorted(found)

    def declarations(self, namesakes: Namesakes) -> Iterator[tuple[Token, str]]:
        """One for each symbol, prototype or definition, lest its name be taken for a shared one."""
        by_symbol: dict[Token, list[tuple[Token, str]]] = defaultdict(list)
        loose = self.loose_families(namesakes)
        for token, meaning in namesakes.meanings.items():
            kind = kind_of(meaning)
            is_judged = not self.project.doubt(namesakes, token) and namesakes.families[token] not in loose
            if kind and is_judged and namesakes.declared_by(token):
                by_symbol[namesakes.symbols[token]].append((token, kind))
        return (min(found, key=lambda it: zlib.crc32(repr(it).encode())) for found in by_symbol.values())

    def loose_families(self, namesakes: Namesakes) -> set[Token]:
        return {namesakes.families[it] for it in self.project.loose_overrides & namesakes.meanings.keys()}

    def family(self, declaration: Token, name: str, kind: str, new_name: str) -> Family:
        namesakes, family = self.project.names[name], Family(set())
        ours = namesakes.families[declaration]
        uncertain = self.uncertain_relatives(namesakes, declaration) if kind != "parameter" else {}
        for word in namesakes.words:
            token = word.token
            if token not in namesakes.meanings:
                if rule := self.rule_for_unread(word):
                    family.apart[token] = rule
                continue
            candidates, doubt = namesakes.candidates(token), self.project.doubt(namesakes, token)
            if doubt:
                if doubt != SEVERAL or ours in candidates:
                    family.apart[token] = doubt
            elif ours in candidates:
                family.tokens.add(token)
            elif rule := next((uncertain[it] for it in candidates if it in uncertain), None):
                family.apart[token] = rule
        if kind == "parameter":
            family.apart = within_reach(namesakes, family)
        # An absolute path sorts first, so a family that reaches outside is known by a declaration there.
        if is_outside(ours):
            family.refusal = OUTSIDE
            self.set_apart_other_symbols(namesakes, declaration, family)
        return family

    def rule_for_unread(self, word: Word) -> str | None:
        if word.setting == Setting.COMMENT:
            return "in a comment"
        if word.setting == Setting.MACRO_BODY:
            return IN_MACRO
        return "in an inactive preprocessor branch" if word.token[:2] in self.reading.inactive_lines else None

    def uncertain_relatives(self, namesakes: Namesakes, declaration: Token) -> dict[Token, str]:
        """The families that may or may not be the declaration's own, each with its rule."""
        ours = namesakes.families[declaration]
        twins = ({namesakes.families[it] for it in symbols} for symbols in namesakes.twins)
        uncertain = {it: TWIN for families in twins if ours in families for it in families}
        if "virtual" in namesakes.meanings[declaration].modifiers:
            uncertain |= dict.fromkeys(self.loose_families(namesakes), LOOSE_OVERRIDE)
        return uncertain

    def set_apart_other_symbols(self, namesakes: Namesakes, declaration: Token, family: Family) -> None:
        for token in sorted(family.tokens):
            symbols = {namesakes.symbols[it.declaration] for it in namesakes.targets[token]}
            if namesakes.symbols[declaration] not in symbols:
                family.tokens.remove(token)
                family.apart[token] = THROUGH_OUTSIDE

    def check(self, changed: list[str]) -> list[str]:
        return self.compiler.errors(changed)


if __name__ == "__main__":
    serve(Clangd(*map(Path, sys.argv[1:])))
