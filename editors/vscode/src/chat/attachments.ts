// What of the active editor goes with the next task. Nothing goes that the chat does not show as attached.

import * as vscode from "vscode";
import type { Focus } from "../protocol/tasks";
import { foreignDiagnostics } from "../server/buffers";
import { count, focusLabel } from "../wording";
import type { Attachment } from "./messages";

export class Attachments {
  /** The user's choices, which last until the selection is another. */
  private choices: { about?: string; code?: boolean; problems?: boolean } = {};

  /** A selection is attached unless it is taken off. A whole file is only offered. */
  list(folder: vscode.Uri): Attachment[] {
    const focus = lookedAt(folder);
    if (!focus) return [];
    const about = JSON.stringify([focus.path, focus.line, focus.endLine]);
    if (about !== this.choices.about) this.choices = { about };
    const { line, diagnostics = [] } = focus;
    const { code = line !== undefined, problems = true } = this.choices;
    const attachments: Attachment[] = [{ kind: "code", label: focusLabel(focus), isIncluded: code }];
    if (code && diagnostics.length > 0) {
      attachments.push({
        kind: "problems",
        label: count(diagnostics.length, "problem"),
        isIncluded: problems,
      });
    }
    return attachments;
  }

  toggle(folder: vscode.Uri, kind: Attachment["kind"]): void {
    const attachment = this.list(folder).find((it) => it.kind === kind);
    this.choices[kind] = !attachment?.isIncluded;
  }

  /** It is sent once, since it then stays in the conversation. */
  take(folder: vscode.Uri): Focus[] {
    const [focus, [code, problems]] = [lookedAt(folder), this.list(folder)];
    this.choices.code = false;
    if (!focus || !code?.isIncluded) return [];
    return [{ ...focus, diagnostics: problems?.isIncluded ? focus.diagnostics : [] }];
  }
}

function lookedAt(folder: vscode.Uri): Focus | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { document, selection } = editor;
  if (String(vscode.workspace.getWorkspaceFolder(document.uri)?.uri) !== String(folder)) return undefined;
  const diagnostics = foreignDiagnostics(document.uri)
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .map(({ range, message }) => ({ line: range.start.line + 1, message }));
  const path = document.uri.fsPath;
  if (selection.isEmpty) return { path, diagnostics };
  // A selection of whole lines ends at the start of the next.
  const [line, endLine] = [
    selection.start.line + 1,
    selection.end.line + (selection.end.character > 0 ? 1 : 0),
  ];
  return {
    path,
    line,
    endLine,
    diagnostics: diagnostics.filter((it) => it.line >= line && it.line <= endLine),
  };
}
