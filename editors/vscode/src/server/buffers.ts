// What the server needs for open documents beyond LSP: other servers' diagnostics, and saving.

import * as vscode from "vscode";
import type { Client } from "./client";
import type { Server } from "./server";

export function foreignDiagnostics(uri: vscode.Uri): vscode.Diagnostic[] {
  return vscode.languages.getDiagnostics(uri).filter((diagnostic) => diagnostic.source !== "purlin");
}

export async function save(uris: vscode.Uri[]): Promise<void> {
  const wanted = new Set(uris.map(String));
  const documents = vscode.workspace.textDocuments.filter((it) => it.isDirty && wanted.has(String(it.uri)));
  await Promise.all(documents.map((document) => Promise.resolve(document.save())));
}

export function serveBuffers(server: Server): vscode.Disposable {
  let client: Client | undefined;
  /** For each document that was spoken of, what was said last. */
  const forwarded = new Map<string, string>();

  function forward({ uri, version }: vscode.TextDocument) {
    if (!client?.isRunning() || uri.scheme !== "file") return;
    const diagnostics = foreignDiagnostics(uri).map((it) => client?.code2ProtocolConverter.asDiagnostic(it));
    const [last, news] = [forwarded.get(String(uri)), JSON.stringify([version, diagnostics])];
    // An empty list would vouch for a document that perhaps nothing checks.
    if (news === last || (last === undefined && diagnostics.length === 0)) return;
    forwarded.set(String(uri), news);
    client.sendNotification("purlin/diagnostics", { uri: String(uri), diagnostics }).catch(() => undefined);
  }

  return vscode.Disposable.from(
    server.onWillStart((starting) => {
      starting.onRequest("purlin/save", async ({ uris }: { uris: string[] }) => {
        await save(uris.map((uri) => vscode.Uri.parse(uri)));
        return null;
      });
    }),
    server.onDidSettle((running) => {
      client = running;
      forwarded.clear();
      vscode.workspace.textDocuments.forEach(forward);
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      const changed = new Set(uris.map(String));
      vscode.workspace.textDocuments.filter((it) => changed.has(String(it.uri))).forEach(forward);
    }),
    vscode.workspace.onDidOpenTextDocument(forward),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => forwarded.delete(String(uri))),
  );
}
