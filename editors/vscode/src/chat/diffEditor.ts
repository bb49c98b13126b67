// Shows a file of a waiting approval in the editor's own diff view, with its rejected hunks struck out.

import * as vscode from "vscode";
import type { Hunk } from "../protocol/tasks";
import { fileName } from "../wording";
import type { Approvals } from "./approvals";

const SCHEME = "purlin-review";

/** The path is kept, since the language is told from it. */
function sideUri(id: number, path: string, side: "before" | "after"): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: `${id}-${side}` });
}

function locate(approvals: Approvals, uri: vscode.Uri | undefined) {
  if (uri?.scheme !== SCHEME) return undefined;
  const pending = approvals.find(parseInt(uri.query));
  const file = pending?.files.find(({ path }) => `/${path}` === uri.path);
  const side = uri.query.endsWith("after") ? ("after" as const) : ("before" as const);
  return pending && file && { card: pending.card, file, side };
}

/** Counted from 0. A hunk that has no line on this side gets the one that follows. */
function linesOf(hunk: Hunk, side: "before" | "after"): [first: number, last: number] {
  const [line, length] = side === "after" ? [hunk.newLine, hunk.newLines] : [hunk.line, hunk.oldLines];
  const first = Math.max(line - 1, 0);
  return [first, first + Math.max(length - 1, 0)];
}

export async function openDiff(id: number, path: string): Promise<void> {
  const [before, after] = [sideUri(id, path, "before"), sideUri(id, path, "after")];
  await vscode.commands.executeCommand("vscode.diff", before, after, `${fileName(path)} (proposed)`);
}

export function registerDiffEditor(approvals: Approvals): vscode.Disposable {
  const struck = vscode.window.createTextEditorDecorationType({
    textDecoration: "line-through",
    opacity: "0.6",
  });
  const labelled = vscode.window.createTextEditorDecorationType({
    after: { contentText: "rejected", margin: "0 0 0 2em", color: new vscode.ThemeColor("errorForeground") },
  });

  function decorate() {
    for (const editor of vscode.window.visibleTextEditors) {
      const shown = locate(approvals, editor.document.uri);
      if (shown?.side !== "after") continue;
      const rejected = shown.file.hunks.filter((hunk) => shown.card.rejected.includes(hunk.id));
      const range = (hunk: Hunk) => {
        const [first, last] = linesOf(hunk, "after");
        return editor.document.validateRange(new vscode.Range(first, 0, last, Number.MAX_SAFE_INTEGER));
      };
      editor.setDecorations(struck, rejected.filter((hunk) => hunk.newLines > 0).map(range));
      editor.setDecorations(labelled, rejected.map(range));
    }
  }

  function closeAnswered() {
    const isAnswered = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff &&
      input.modified.scheme === SCHEME &&
      !locate(approvals, input.modified);
    void vscode.window.tabGroups.close(
      vscode.window.tabGroups.all.flatMap((it) => it.tabs).filter(isAnswered),
      true,
    );
  }

  function toggleNearestHunk() {
    const editor = vscode.window.activeTextEditor;
    const shown = locate(approvals, editor?.document.uri);
    if (!editor || !shown) return;
    const distance = (hunk: Hunk) => {
      const [first, last] = linesOf(hunk, shown.side);
      return Math.max(first - editor.selection.active.line, editor.selection.active.line - last, 0);
    };
    const [nearest] = shown.file.hunks.toSorted((a, b) => distance(a) - distance(b));
    if (nearest) approvals.tick(shown.card.id, [nearest.id], shown.card.rejected.includes(nearest.id));
  }

  /** A button in a title bar passes its own editor's document, which need not be the active one. */
  const decide = (decision: "allow" | "deny") => (uri?: vscode.Uri) => {
    const shown = locate(approvals, uri ?? vscode.window.activeTextEditor?.document.uri);
    if (shown) approvals.decide(shown.card.id, decision);
  };

  // A window may be restored with the tabs of questions that are long over.
  closeAnswered();
  return vscode.Disposable.from(
    struck,
    labelled,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent(uri) {
        const shown = locate(approvals, uri);
        return shown?.file[shown.side] ?? "";
      },
    }),
    vscode.window.onDidChangeVisibleTextEditors(decorate),
    approvals.onDidChange(decorate),
    approvals.onDidChange(closeAnswered),
    vscode.commands.registerCommand("purlin.review.toggleHunk", toggleNearestHunk),
    vscode.commands.registerCommand("purlin.review.allow", decide("allow")),
    vscode.commands.registerCommand("purlin.review.deny", decide("deny")),
  );
}
