"""Joins the declarations that clangd named into symbols, and the symbols that must change together."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from gauntlet import UNRESOLVED, Token
from lexing import Setting, Word
from reading import Meaning, Reading, Target

DEPENDENT = "a dependent name without a definite target"
SEVERAL = "it names several declarations at once"
CLASSES = {"class", "struct"}


class Partition:
    """Sets of tokens, each known by one of its members."""

    def __init__(self) -> None:
        self.parents: dict[Token, Token] = {}

    def __getitem__(self, token: Token) -> Token:
        while token in self.parents:
            token = self.parents[token]
        return token

    def join(self, tokens: Iterable[Token]) -> None:
        roots = sorted({self[it] for it in tokens})
        self.parents |= dict.fromkeys(roots[1:], roots[0]) if roots else {}


def without_arguments(name: str) -> str:
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name


def is_constructor(target: Target) -> bool:
    """Or a destructor."""
    owner = without_arguments(target.container).rstrip(":").rpartition("::")[2]
    is_named_so = without_arguments(target.name).lstrip("~") == owner
    return is_named_so and bool(re.search(rf"@F@~?{owner}[#<.]|@FT@[^@]*{owner}[#<.]", target.usr))


def is_class(target: Target) -> bool:
    is_named = re.search(rf"@[SU](?:[TP]>[^@]*)?@{re.escape(target.name)}(?:$|>)", target.usr)
    return bool(is_named) and not is_constructor(target)


def is_specialisation(target: Target) -> bool:
    return bool(re.search(rf"@[SU](?:P>[^@]*)?@{target.name}>|@F@{target.name}<", target.usr))


def is_template(target: Target) -> bool:
    return bool(re.search(rf"@[SU]T>[^@]*@{target.name}$|@FT@>[^@]*{target.name}#", target.usr))


def targets_of(name: str, meaning: Meaning) -> list[Target]:
    named = [it for it in meaning.targets or [] if without_arguments(it.name).lstrip("~") == name]
    named = [it for it in named if not it.usr.endswith(f"@UD@{name}")]
    # An alias of a type comes after what it stands for, which may have the same name.
    return named[-1:] if meaning.kind in (*CLASSES, "enum", "type") else named


class Namesakes:
    """All the words that spell one name. A symbol, and a family, is known by one of its declarations."""

    def __init__(self, name: str, words: list[Word], reading: Reading) -> None:
        self.words, self.reading = words, reading
        code = (it.token for it in words if it.setting == Setting.CODE)
        self.meanings = {it: reading.meanings[it] for it in code if it in reading.meanings}
        self.targets = {token: targets_of(name, meaning) for token, meaning in self.meanings.items()}
        self.declarations = {target for found in self.targets.values() for target in found}
        self.symbols, self.families = Partition(), Partition()
        # Symbols that clang gives one name across units, though each has a definition of its own.
        self.twins: list[set[Token]] = []
        self.join_redeclarations()
        self.join_constructors()
        self.families.parents |= self.symbols.parents
        self.join_specialisations()
        for token in self.meanings:
            if token in reading.overriders:
                self.families.join([token, *reading.overriders[token]])

    def declared_by(self, token: Token) -> list[Target]:
        """A using-declaration declares nothing, and a macro's argument may do more than declare."""
        is_declaration = "declaration" in self.meanings[token].modifiers
        return self.targets[token] if is_declaration and len(self.targets[token]) == 1 else []

    def join_redeclarations(self) -> None:
        by_usr: dict[str, list[Target]] = defaultdict(list)
        for target in self.declarations:
            self.symbols.join([target.declaration, target.definition or target.declaration])
            by_usr[target.usr].append(target)
        for token in self.meanings:
            for target in self.declared_by(token):
                self.symbols.join([token, target.declaration])
        for usr, targets in by_usr.items():
            definitions = {self.symbols[it.declaration]: it.definition for it in targets if it.definition}
            undefined = {self.symbols[it.declaration] for it in targets} - definitions.keys()
            in_headers = [
                symbol for symbol, it in definitions.items() if it.path not in self.reading.included
            ]
            meant = list(definitions) if len(definitions) <= 1 else in_headers
            if usr and len(meant) <= 1:
                self.symbols.join([*undefined, *meant] if meant or not definitions else [])
            # Within one file they are overloads that clang's names do not tell apart.
            if len({it.path for it in definitions.values()}) > 1:
                self.twins.append(undefined | definitions.keys())

    def join_constructors(self) -> None:
        """A constructor is first declared inside its class."""
        definitions = [it.definition for it in self.declarations if is_class(it) and it.definition]
        for constructor in filter(is_constructor, self.declarations):
            place = constructor.declaration
            before = [it for it in definitions if it.path == place.path and it <= place]
            self.symbols.join([place, max(before, default=place)])

    def join_specialisations(self) -> None:
        templates = list(filter(is_template, self.declarations))
        for special in filter(is_specialisation, self.declarations):
            primaries = {
                self.families[it.declaration] for it in templates if it.container == special.container
            }
            if len(primaries) == 1:
                self.families.join([special.declaration, *primaries])

    def join_specialised_members(self, classes: set[str]) -> None:
        """`void Box<int>::open()` specialises the template's member, unless `Box<int>` is a written class."""
        methods = (token for token, it in self.meanings.items() if it.kind in ("method", "function"))
        for member in (it for token in methods for it in self.declared_by(token)):
            owner, template = member.usr.rpartition("@F@")[0], without_arguments(member.container)
            if owner and template != member.container and owner not in classes:
                general = {
                    self.families[it.declaration] for it in self.declarations if it.container == template
                }
                if len(general) == 1:
                    self.families.join([member.declaration, *general])

    def candidates(self, token: Token) -> set[Token]:
        return {self.families[it.declaration] for it in self.targets[token]}


class Project:
    def __init__(self, words: dict[str, list[Word]], reading: Reading) -> None:
        spellings: dict[str, list[Word]] = defaultdict(list)
        for word in (it for found in words.values() for it in found):
            spellings[word.name].append(word)
        self.names = {name: Namesakes(name, found, reading) for name, found in spellings.items()}
        declared = (it.declared_by(token) for it in self.names.values() for token in it.meanings)
        classes = [it for found in declared for it in found if is_class(it)]
        special = filter(is_specialisation, classes)
        self.specialised = {without_arguments(it.container + it.name) + "::" for it in special}
        class_names = {it.usr for it in classes}
        for namesakes in self.names.values():
            namesakes.join_specialised_members(class_names)
        # Methods that are marked as overrides, of a base that is not known until a template is instantiated.
        self.loose_overrides: set[Token] = set()
        for found in words.values():
            self.join_overrides(found, reading)

    def join_overrides(self, words: list[Word], reading: Reading) -> None:
        def is_relevant(word: Word) -> bool:
            meaning = reading.meanings.get(word.token)
            is_declared = (
                meaning and "declaration" in meaning.modifiers and meaning.kind in ("method", *CLASSES)
            )
            return bool(is_declared) or word.token in reading.overridden

        for method, specifier in pairwise(filter(is_relevant, words)):
            if specifier.token in reading.overridden and reading.meanings[method.token].kind == "method":
                bases = reading.overridden[specifier.token]
                if not bases:
                    self.loose_overrides.add(method.token)
                elif "constructorOrDestructor" not in reading.meanings[method.token].modifiers:
                    self.names[method.name].families.join([method.token, *bases])

    def doubt(self, namesakes: Namesakes, token: Token) -> str | None:
        """Why clangd cannot say what a word of active code names."""
        meaning, count = namesakes.meanings[token], len(namesakes.candidates(token))
        if meaning.targets is None:
            return None
        if "dependentName" in meaning.modifiers:
            # The server guesses by looking in the primary template, which is right if there is no other.
            owners = {without_arguments(it.container) for it in namesakes.targets[token]}
            return DEPENDENT if count != 1 or owners & self.specialised else None
        return UNRESOLVED if count == 0 else SEVERAL if count > 1 else None
