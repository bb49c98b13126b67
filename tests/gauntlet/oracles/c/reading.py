"""Asks clangd, once, what each word of each file means, and keeps what it says without judging it.

The server's index of references is not used: it lacks local symbols and the arguments of attributes, and
does not say which words it could not resolve.
"""

import hashlib
import pickle
import sys
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from database import Database
from gauntlet import Token
from language_server import LanguageServer, lines_of, token_at, uri_of
from lexing import Setting, Word, words_of

SERVER = ["clangd-19", "--sync", "--background-index=false", "--enable-config=false", "--clang-tidy=false"]
SERVER += ["--pch-storage=memory", "--log=error"]
ERROR = 1
# So few questions fit in a pipe, and writing them never waits for a server that waits to answer.
BATCH = 100
# Asking about these would only cost time.
KEYWORDS = {"break", "case", "char", "const", "else", "for", "if", "int", "return", "static", "void", "while"}
NEVER_SAMPLED = {"macro", "namespace", "label", "typeParameter"}


class Target(NamedTuple):
    """A declaration that a word names. `usr` is clang's name for it across units."""

    name: str
    container: str
    usr: str
    declaration: Token
    definition: Token | None


@dataclass
class Meaning:
    """The word's semantic token, if it has one, and its targets, unless it is of no interest."""

    kind: str | None
    modifiers: frozenset[str]
    targets: list[Target] | None = None


@dataclass
class Reading:
    included: dict[str, list[str]]
    files: list[str] = field(default_factory=list)
    inactive_lines: set[tuple[str, int]] = field(default_factory=set)
    meanings: dict[Token, Meaning] = field(default_factory=dict)
    # By the word `override` or `final`.
    overridden: dict[Token, list[Token]] = field(default_factory=dict)
    # By the name of a virtual method.
    overriders: dict[Token, list[Token]] = field(default_factory=dict)


@cache
def words(path: str) -> list[Word]:
    return list(words_of(path, "\n".join(lines_of(path))))


@cache
def token_from(uri: str, line: int, character: int) -> Token:
    return token_at(uri, {"line": line, "character": character})


def start_of(location: dict[str, Any]) -> Token:
    return token_from(location["uri"], **location["range"]["start"])


@cache
def shared(target: Target) -> Target:
    return target


def target_from(symbol: dict[str, Any]) -> Target:
    definition = start_of(symbol["definitionRange"]) if "definitionRange" in symbol else None
    names = symbol["name"] or "", symbol["containerName"] or "", symbol["usr"] or ""
    return shared(Target(*names, start_of(symbol["declarationRange"]), definition))


class Reader:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.reading = Reading({unit: database.files_of(unit) for unit in database.units})
        self.server = LanguageServer(SERVER, {}, {})

    def read_all(self) -> Reading:
        included = {it for files in self.reading.included.values() for it in files}
        headers = sorted(it for it in included - set(self.database.units) if not Path(it).is_absolute())
        # The headers come last, when the server has met every override of their methods.
        for path in self.database.units + headers:
            error = self.open_header(path) if path in headers else self.open(path, self.database.command)
            if not error:
                self.read(path)
            elif path in headers:
                print(f"clangd cannot read {path} apart from its includer: {error}", file=sys.stderr)
            else:
                raise RuntimeError(f"clangd cannot read {path}: {error}")
            self.close(path)
        return self.reading

    def open_header(self, path: str) -> str | None:
        """One that does not stand alone is given the headers that precede it in a unit."""
        if not self.open(path, self.database.header_command):
            return None
        self.close(path)
        files = next(it for it in self.reading.included.values() if path in it)
        before = (it for it in files[1 : files.index(path)] if not Path(it).is_absolute())
        return self.open(path, [*self.database.header_command, *(f"--include={it}" for it in before)])

    def close(self, path: str) -> None:
        self.server.send(method="textDocument/didClose", params={"textDocument": {"uri": uri_of(path)}})

    def open(self, path: str, command: list[str]) -> str | None:
        """The file's first error."""
        file = str(Path(path).absolute())
        entry = {"workingDirectory": str(Path.cwd()), "compilationCommand": [*command, "-w", file]}
        settings = {"compilationDatabaseChanges": {file: entry}}
        self.server.send(method="workspace/didChangeConfiguration", params={"settings": settings})
        document = {"uri": uri_of(path), "languageId": "cpp", "version": 1, "text": "\n".join(lines_of(path))}
        self.server.send(method="textDocument/didOpen", params={"textDocument": document})
        notices = (it.get("params", {}) for it in self.server.messages())
        report = next(it for it in notices if "diagnostics" in it and it.get("version") == 1)
        errors = (it["message"] for it in report["diagnostics"] if it["severity"] == ERROR)
        # Headers that include each other miss the one that is open, which the server includes nowhere.
        return next((it for it in errors if not it.startswith("In included file")), None)

    def read(self, path: str) -> None:
        reading = self.reading
        reading.files.append(path)
        highlighted = self.semantic_tokens(path)
        reading.inactive_lines |= {it[:2] for it, meaning in highlighted.items() if meaning.kind == "comment"}
        code = [it for it in words(path) if it.setting == Setting.CODE and it.name not in KEYWORDS]
        code = [it for it in code if it.token[:2] not in reading.inactive_lines]
        meanings = {it.token: highlighted.get(it.token) or Meaning(None, frozenset()) for it in code}
        reading.meanings |= meanings

        def is_of_interest(meaning: Meaning) -> bool:
            is_local = meaning.kind == "variable" and "functionScope" in meaning.modifiers
            return not is_local and meaning.kind not in NEVER_SAMPLED

        asked = [token for token, meaning in meanings.items() if is_of_interest(meaning)]
        for token, symbols in self.ask_each("symbolInfo", asked).items():
            meanings[token].targets = [target_from(it) for it in symbols if "declarationRange" in it]
        self.complete_from_highlights([it for it in code if meanings[it.token].targets is not None])
        specifiers = [it.token for it in code if self.database.is_cpp and it.name in ("override", "final")]
        for token, found in self.ask_each("declaration", specifiers).items():
            reading.overridden[token] = list(map(start_of, found))
        virtual = [token for token, it in meanings.items() if {"virtual", "declaration"} <= it.modifiers]
        for token, found in self.ask_each("implementation", virtual).items():
            reading.overriders[token] = list(map(start_of, found))

    def complete_from_highlights(self, code: list[Word]) -> None:
        """A position means a macro argument's first use alone, and nothing inside `offsetof`.

        Such a word is still among the highlights of its namesakes in the file.
        """
        meanings = self.reading.meanings

        def targets(word: Word) -> tuple[Target, ...]:
            found = meanings[word.token].targets or []
            return tuple(it for it in found if it.name.lstrip("~").partition("<")[0] == word.name)

        unresolved = {it.token: it.name for it in code if not targets(it)}
        names = set(unresolved.values())
        definite = (it for it in code if "dependentName" not in meanings[it.token].modifiers)
        # A set of overloads would lend all its members to the uses of each.
        definite = (it for it in definite if len(targets(it)) == 1 or meanings[it.token].kind == "type")
        examples = {targets(it): it for it in definite if it.name in names and targets(it)}
        answers = self.ask_each("documentHighlight", [it.token for it in examples.values()])
        for found, example in examples.items():
            for highlight in answers[example.token]:
                token = token_from(uri_of(example.token.path), **highlight["range"]["start"])
                if unresolved.get(token) == example.name:
                    meanings[token].targets = [*(meanings[token].targets or []), *found]

    def semantic_tokens(self, path: str) -> dict[Token, Meaning]:
        """Each line of an inactive branch has one of the kind `comment`."""
        legend, uri = self.server.capabilities["semanticTokensProvider"]["legend"], uri_of(path)
        data = self.server.request("textDocument/semanticTokens/full", textDocument={"uri": uri})["data"]
        modifiers = {
            bits: frozenset(it for index, it in enumerate(legend["tokenModifiers"]) if bits >> index & 1)
            for bits in set(data[4::5])
        }
        found: dict[Token, Meaning] = {}
        line = character = 0
        for down, right, kind, bits in zip(data[::5], data[1::5], data[3::5], data[4::5], strict=True):
            line, character = line + down, right if down else character + right
            before = lines_of(path)[line].encode("utf-16-le")[: 2 * character].decode("utf-16-le")
            found[Token(path, line + 1, len(before) + 1)] = Meaning(
                legend["tokenTypes"][kind], modifiers[bits]
            )
        return found

    def ask_each(self, method: str, tokens: list[Token]) -> dict[Token, list[dict[str, Any]]]:
        answers: dict[Token, list[dict[str, Any]]] = {}
        document = {"uri": uri_of(tokens[0].path)} if tokens else None
        for start in range(0, len(tokens), BATCH):
            batch = {f"{method} {it.line}:{it.column}": it for it in tokens[start : start + BATCH]}
            for label, (path, line, column) in batch.items():
                character = len(lines_of(path)[line - 1][: column - 1].encode("utf-16-le")) // 2
                params = {"textDocument": document, "position": {"line": line - 1, "character": character}}
                self.server.send(id=label, method=f"textDocument/{method}", params=params)
            for response in islice((it for it in self.server.messages() if "id" in it), len(batch)):
                if "error" in response:
                    raise RuntimeError(f"{method} at {batch[response['id']]}: {response['error']}")
                answers[batch[response["id"]]] = response["result"] or []
        return answers


def kept_reading(database: Database, original: Path, store: Path) -> Reading:
    """It is read anew when the project or the way of reading changes, and must then be unedited."""
    sources = [Path(__file__).with_name(f"{it}.py") for it in ("reading", "lexing", "database")]
    version = hashlib.sha256(repr(database).encode())
    for file in sources + sorted(filter(Path.is_file, original.rglob("*"))):
        version.update(file.read_bytes())
    kept = store / version.hexdigest()[:16]
    if kept.exists():
        return pickle.loads(kept.read_bytes())
    reading = Reader(database).read_all()
    store.mkdir(parents=True, exist_ok=True)
    (store / "unfinished").write_bytes(pickle.dumps(reading))
    (store / "unfinished").rename(kept)
    return reading
