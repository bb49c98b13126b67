"""A blocking client for a language server, which speaks of tokens. Files must not change under it."""

import atexit
import json
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from gauntlet import Token

CONTENT_MODIFIED, SERVER_CANCELLED = -32801, -32802


class Refusal(Exception):
    """The server answered a request with an error."""


@cache
def lines_of(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").split("\n")


def word_at(token: Token) -> str:
    return re.split(r"\W", lines_of(token.path)[token.line - 1][token.column - 1 :], maxsplit=1)[0]


def words_in(paths: list[str]) -> dict[str, list[Token]]:
    words: dict[str, list[Token]] = {}
    for path in paths:
        for number, line in enumerate(lines_of(path), 1):
            for word in re.finditer(r"\w+", line):
                words.setdefault(word[0], []).append(Token(path, number, word.start() + 1))
    return words


def uri_of(path: str) -> str:
    return Path(path).absolute().as_uri()


def token_at(uri: str, position: dict[str, int]) -> Token:
    file = Path(unquote(urlparse(uri).path))
    path = str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)
    before = lines_of(path)[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
    return Token(path, position["line"] + 1, len(before.decode("utf-16-le")) + 1)


class LanguageServer:
    def __init__(self, command: list[str], capabilities: dict[str, Any], options: dict[str, Any]) -> None:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        atexit.register(process.kill)
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        self.requests = 0
        self.capabilities = self.request(
            "initialize",
            processId=None,
            rootUri=uri_of("."),
            workspaceFolders=[{"uri": uri_of("."), "name": "project"}],
            capabilities=capabilities,
            initializationOptions=options,
        )["capabilities"]
        self.send(method="initialized", params={})

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def messages(self) -> Iterator[dict[str, Any]]:
        """Responses and notifications. The server's own requests get an empty answer."""
        while header := b"".join(iter(lambda: self.output.readline().strip(), b"")):
            message = json.loads(self.output.read(int(re.findall(rb"Length: (\d+)", header)[0])))
            if "method" in message and "id" in message:
                self.send(id=message["id"], result=None)
            else:
                yield message
        raise EOFError("the language server ended")

    def request(self, method: str, **params: Any) -> Any:
        while True:
            self.requests += 1
            self.send(id=self.requests, method=method, params=params)
            response = next(it for it in self.messages() if it.get("id") == self.requests)
            if "error" not in response:
                return response.get("result")
            if response["error"]["code"] not in (CONTENT_MODIFIED, SERVER_CANCELLED):
                raise Refusal(response["error"]["message"])

    def ask(self, method: str, token: Token, **params: Any) -> Any:
        before = lines_of(token.path)[token.line - 1][: token.column - 1]
        position = {"line": token.line - 1, "character": len(before.encode("utf-16-le")) // 2}
        document = {"uri": uri_of(token.path)}
        return self.request(f"textDocument/{method}", textDocument=document, position=position, **params)

    def locations(self, method: str, token: Token, **params: Any) -> list[Token]:
        return [token_at(it["uri"], it["range"]["start"]) for it in self.ask(method, token, **params) or []]

    def rename(self, token: Token, new_name: str) -> list[Token]:
        """Where each edit starts."""
        edit = self.ask("rename", token, newName=new_name) or {}
        files = [(it["textDocument"]["uri"], it["edits"]) for it in edit.get("documentChanges", [])]
        files += edit.get("changes", {}).items()
        return [token_at(uri, it["range"]["start"]) for uri, edits in files for it in edits]
