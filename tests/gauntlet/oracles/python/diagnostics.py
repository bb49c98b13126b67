"""What pyright says of the files that a rename can have broken."""

import ast
import re
from collections import Counter
from pathlib import Path

from language_server import LanguageServer, uri_of

ERROR = 1


class Checker:
    """Keeps a server running, since most of a cold check is spent on the project's dependencies."""

    def __init__(self, command: list[str], original: Path) -> None:
        self.server = LanguageServer(
            command, {"textDocument": {"diagnostic": {"dynamicRegistration": True}}}, {}
        )
        self.original = original
        self.opened: dict[str, str] = {}
        self.version = 0

    def errors(self, changed: list[str]) -> list[str]:
        texts = {str(path): path.read_text(encoding="utf-8") for path in sorted(Path().rglob("*.py"))}
        self.version += 1
        for path, text in texts.items():
            document = {"uri": uri_of(path), "version": self.version}
            if path not in self.opened:
                opening = {"textDocument": {**document, "languageId": "python", "text": text}}
                self.server.send(method="textDocument/didOpen", params=opening)
            elif text != self.opened[path]:
                change = {"textDocument": document, "contentChanges": [{"text": text}]}
                self.server.send(method="textDocument/didChange", params=change)
        self.opened = texts
        return [
            f"{path}:{it['range']['start']['line'] + 1}: {it['message'].splitlines()[0]}"
            for path in self.affected(changed) or texts
            for it in self.server.request("textDocument/diagnostic", textDocument={"uri": uri_of(path)})[
                "items"
            ]
            if it.get("severity") == ERROR
        ]

    def affected(self, changed: list[str]) -> list[str]:
        """The files that spell the old name, or none to mean the whole project."""
        lost = {word for path in changed for word in words(self.original / path) - words(Path(path))}
        paths = [path for path in self.opened if path in changed or lost & words(Path(path)).keys()]
        return [] if any(lost & required_members(self.original / path) for path in paths) else paths


def words(path: Path) -> Counter[str]:
    return Counter(re.findall(r"\w+", path.read_text(encoding="utf-8") if path.exists() else ""))


def required_members(path: Path) -> set[str]:
    """Members of protocols and abstract methods, whose absence is an error where nobody spells them."""
    names: set[str] = set()
    for node in ast.walk(ast.parse(path.read_bytes() if path.exists() else "")):
        if isinstance(node, ast.ClassDef):
            is_protocol = any("Protocol" in ast.unparse(base) for base in node.bases)
            for member in node.body:
                match member:
                    case ast.FunctionDef() | ast.AsyncFunctionDef():
                        if is_protocol or any("abstract" in ast.unparse(it) for it in member.decorator_list):
                            names.add(member.name)
                    case ast.AnnAssign(target=ast.Name(id=name)) if is_protocol:
                        names.add(name)
    return names
