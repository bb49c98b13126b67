"""Runs each line of its input, a JSON string, as a cell, and then prints the marker and how the cell went."""

import ast
import json
import os
import sys
import traceback


def run(code: str, scope: dict[str, object]) -> None:
    cell = ast.parse(code, "<cell>")
    last = cell.body[-1] if cell.body else None
    if not isinstance(last, ast.Expr):
        exec(compile(cell, "<cell>", "exec"), scope)
        return
    cell.body.pop()
    exec(compile(cell, "<cell>", "exec"), scope)
    sys.displayhook(eval(compile(ast.Expression(last.value), "<cell>", "eval"), scope))


def main(marker: str) -> None:
    # A cell that reads its input must not take the next cell.
    cells = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path.insert(0, "")
    scope: dict[str, object] = {"__name__": "__main__"}
    for line in cells:
        outcome = "+"
        try:
            run(json.loads(line), scope)
        except (Exception, SystemExit) as error:
            frames = error.__traceback__
            while frames and frames.tb_frame.f_code.co_filename != "<cell>":
                frames = frames.tb_next
            traceback.print_exception(type(error), error, frames)
            outcome = "-"
        os.write(1, (marker + outcome).encode())


main(sys.argv.pop())
