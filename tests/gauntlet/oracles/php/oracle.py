"""Answers the gauntlet's questions with Devsense's PHP language server. The arguments are that program
and a folder for its files. Only its free features are used: https://www.npmjs.com/package/devsense-php-ls

A token belongs to a family if the server says that its definition is one of the family's declarations.
"""

import re
import sys
from functools import cache

from gauntlet import OUTSIDE, THROUGH_OUTSIDE, UNRESOLVED, Family, Token, serve
from language_server import LanguageServer, lines_of, token_at, uri_of, word_at, words_in
from outline import Declaration, Outline, project_files, run_php

SERVER, HOME = sys.argv[1:]
# It gets no network, so that it sends nothing and its answers depend on the project alone.
COMMAND = ["unshare", "--map-root-user", "--net", "env", f"HOME={HOME}", SERVER, "--composerNodes", "false"]
OPTIONS = {
    "clientFeatures": ["devsense/loadStatus"],
    "php.cache.enableOnlineCache": False,
    "php.problems.exclude": {"vendor/": True},
    "php.problems.scope": "user",
    "php.version": "8.2",
    "phpTools.heartBeatInterval": 50,
}
WARNING = 2
STRING = "a name that a string spells, which is a mention"


def start_server() -> LanguageServer:
    server = LanguageServer(COMMAND, {}, OPTIONS)
    statuses = (it["params"] for it in server.messages() if it.get("method") == "devsense/loadStatus")
    next(it for it in statuses if it["totalFiles"] and not (it["isLoadPending"] or it["pendingParse"]))
    # This waits for the analysis of every file, on which inferred types depend.
    server.request("workspace/diagnostics")
    return server


def stop(server: LanguageServer) -> None:
    server.request("shutdown")
    server.send(method="exit")
    server.input.close()
    server.output.read()


outline = cache(Outline)
unedited = cache(start_server)


@cache
def words() -> dict[str, list[Token]]:
    return words_in(outline().files)


@cache
def own_uris() -> set[str]:
    return {uri_of(it) for it in outline().files}


@cache
def opened(path: str) -> LanguageServer:
    document = {"uri": uri_of(path), "languageId": "php", "version": 1, "text": "\n".join(lines_of(path))}
    unedited().send(method="textDocument/didOpen", params={"textDocument": document})
    return unedited()


def locations(method: str, token: Token, **params: object) -> list[Token]:
    """One outside the project has no path."""
    found = []
    for location in opened(token.path).ask(method, token, **params) or []:
        is_own = location["uri"] in own_uris()
        place = token_at(location["uri"], location["range"]["start"]) if is_own else Token("", 0, 0)
        has_sigil = is_own and lines_of(place.path)[place.line - 1][place.column - 1 :].startswith("$")
        found.append(place._replace(column=place.column + has_sigil))
    return found


@cache
def definitions(token: Token) -> list[Token]:
    return locations("definition", token)


def is_in_string(token: Token) -> bool:
    """Whether it is in a string such as 'name', 'App\\Name' or 'Name::member'."""
    line, start = lines_of(token.path)[token.line - 1], token.column - 1
    opening = re.search(r"""(['"])[\w\\:]*$""", line[:start])
    return opening is not None and line[start + len(word_at(token)) :].startswith((opening[1], "::"))


def is_sampled(declaration: Declaration) -> bool:
    """PHP and PHPUnit find the others by their names, and no code refers to them."""
    is_test = declaration.token.path.endswith("Test.php") and (
        declaration.name.endswith("Test")
        if declaration.kind == "type"
        else declaration.name.startswith("test")
    )
    return not is_test and not declaration.name.startswith("__")


class Devsense:
    def survey(self) -> tuple[list[str], list[tuple[Token, str, str]]]:
        sampled = {it.token: it for it in outline().declarations if is_sampled(it)}.values()
        return outline().files, [(it.token, it.name, it.kind.replace("constant", "field")) for it in sampled]

    def family(self, declaration: Token, name: str, kind: str, new_name: str) -> Family:
        members = outline().family(next(it for it in outline().declarations if it.token == declaration))
        declared = {it.token for it in members}
        family = Family({it for it in declared if word_at(it) == name})
        if any(outline().is_tied_outside(it) for it in members):
            family.refusal = OUTSIDE
        # The definition of a variable is the assignment that reaches it, which need not be the parameter.
        for parameter in (it.token for it in members if it.kind == "parameter"):
            uses = locations("references", parameter, context={"includeDeclaration": True})
            family.tokens |= {it for it in uses if it.path and word_at(it) == name}
        others = {it.token for it in outline().declarations} - declared
        homes = {it.path for it in declared}
        for token in sorted(set(words()[name]) - family.tokens - others):
            line = lines_of(token.path)[token.line - 1]
            is_variable = line[: token.column - 1].endswith("$") and not line[: token.column - 1].endswith(
                "::$"
            )
            if is_variable and token.path not in homes:
                continue
            if is_in_string(token):
                family.apart[token] = STRING
            elif declared.intersection(definitions(token)):
                family.tokens.add(token)
            elif not definitions(token):
                family.apart[token] = UNRESOLVED
            elif family.refusal and not any(it.path for it in definitions(token)):
                family.apart[token] = THROUGH_OUTSIDE
        return family

    def check(self, changed: list[str]) -> list[str]:
        if unedited.cache_info().currsize:
            # No more is asked of it, and it would analyse every change too.
            stop(unedited())
            unedited.cache_clear()
        server = start_server()
        files = server.request("workspace/diagnostics")
        stop(server)
        errors = [
            f"{file['uri'].removeprefix(uri_of('.'))}:{it['range']['start']['line'] + 1}: {it['message']}"
            for file in files
            for it in file["diagnostics"]
            if it["severity"] <= WARNING
        ]
        return errors + run_php("load.php", project_files()).splitlines()


serve(Devsense())
