"""Answers the gauntlet's questions with rust-analyzer and `cargo check`.

The arguments are the server, the crate's features, and a folder for cargo's output.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from gauntlet import OUTSIDE, THROUGH_OUTSIDE, UNRESOLVED, Family, Token, serve
from language_server import LanguageServer, Refusal, lines_of, token_at, uri_of, word_at, words_in

SERVER, FEATURES, TARGET = sys.argv[1:]
FILES = sorted(map(str, Path().rglob("*.rs")))
KINDS = {
    **dict.fromkeys(("struct", "enum", "union", "interface", "typeAlias"), "type"),
    **dict.fromkeys(("property", "enumMember"), "field"),
    **{kind: kind for kind in ("method", "function", "parameter")},
}


@cache
def server() -> LanguageServer:
    cargo = {"features": FEATURES.split(",") if FEATURES else [], "sysrootSrc": os.environ["RUST_SRC_PATH"]}
    options = {"cargo": cargo, "checkOnSave": False, "cachePriming": {"enable": False}, "numThreads": 1}
    started = LanguageServer([SERVER], {"experimental": {"serverStatusNotification": True}}, options)
    statuses = (it["params"] for it in started.messages() if it.get("method") == "experimental/serverStatus")
    status = next(it for it in statuses if it["quiescent"])
    if status["health"] != "ok":
        raise RuntimeError(f"rust-analyzer could not load the crate: {status['message']}")
    return started


@cache
def words() -> dict[str, list[Token]]:
    return words_in(FILES)


@cache
def definitions(token: Token) -> set[Token]:
    return set(server().locations("definition", token))


def is_in_a_crate(path: str) -> bool:
    document, start = {"uri": uri_of(path)}, {"line": 0, "character": 0}
    return bool(server().request("experimental/parentModule", textDocument=document, position=start))


def declarations_in(path: str) -> Iterator[tuple[Token, str, str]]:
    """From semantic tokens, which unlike the outline reach into the arguments of macros."""
    legend = server().capabilities["semanticTokensProvider"]["legend"]
    declares = 1 << legend["tokenModifiers"].index("declaration")
    data = server().request("textDocument/semanticTokens/full", textDocument={"uri": uri_of(path)})["data"]
    line = character = 0
    for index in range(0, len(data), 5):
        down, right, _, token_type, modifiers = data[index : index + 5]
        line, character = line + down, right if down else character + right
        kind = KINDS.get(legend["tokenTypes"][token_type])
        if kind and modifiers & declares:
            token = token_at(uri_of(path), {"line": line, "character": character})
            # Inactive code is highlighted too, by its syntax.
            if word_at(token).isidentifier() and definitions(token):
                yield token, word_at(token), kind


def renamed(declaration: Token, name: str, new_name: str) -> set[Token]:
    """Expanding a shorthand inserts text before the pattern or just after the name."""
    tokens = set()
    for edit in server().rename(declaration, new_name):
        on_line = (it for it in words()[name] if it[:2] == edit[:2])
        if token := next((it for it in on_line if it.column + len(name) >= edit.column), None):
            tokens.add(token)
    return tokens


class RustAnalyzer:
    def survey(self) -> tuple[list[str], list[tuple[Token, str, str]]]:
        files = list(filter(is_in_a_crate, FILES))
        return files, [it for path in files for it in declarations_in(path)]

    def family(self, declaration: Token, name: str, kind: str, new_name: str) -> Family:
        try:
            family = Family(renamed(declaration, name, new_name))
        except Refusal as refusal:
            found = server().locations("references", declaration, context={"includeDeclaration": True})
            family = Family({declaration, *set(found) & set(words()[name])}, str(refusal))
        # The server renames an implementation of another crate's trait, and leaves the trait as it is.
        outside = {it for it in server().locations("declaration", declaration) if it.path not in FILES}
        if outside:
            family = Family(
                {declaration, *(it for it in family.tokens if declaration in definitions(it))}, OUTSIDE
            )
        for token in sorted(set(words()[name]) - family.tokens):
            if kind == "parameter" and token.path != declaration.path:
                continue
            if lines_of(token.path)[token.line - 1].lstrip().startswith("//"):
                family.apart[token] = "in a comment"
            elif not definitions(token):
                family.apart[token] = UNRESOLVED
            elif declaration in definitions(token):
                # A rename drops a file's edits when two of them overlap.
                family.tokens.add(token)
            elif outside and outside & set(server().locations("declaration", token)):
                family.apart[token] = THROUGH_OUTSIDE
        return family

    def check(self, changed: list[str]) -> list[str]:
        command = ["cargo", "check", "--quiet", "--offline", "--all-targets", "--keep-going"]
        command += ["--features", FEATURES, "--message-format", "json"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        messages = [json.loads(line).get("message", {}) for line in run.stdout.splitlines()]
        errors = {
            "".join(
                f"{span['file_name']}:{span['line_start']}: " for span in it["spans"] if span["is_primary"]
            )
            + it["message"]
            for it in messages
            if it.get("level") == "error"
        }
        # An error of name resolution stops the compiler before it checks types, and would hide the rest.
        if run.returncode and not (changed and errors):
            raise RuntimeError(f"the crate cannot be checked: {errors}\n{run.stderr}")
        return sorted(errors)


os.environ["CARGO_TARGET_DIR"] = TARGET
serve(RustAnalyzer())
