// Carries out a rename or a change of signature: at once if all of it is sure, else through the refactor preview.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type WorkspaceEdit } from "vscode-languageclient";
import { notify } from "../editor/notifications";
import { uriOf } from "../editor/places";
import type { Plan, Site } from "../protocol/reports";
import type { Subject } from "../protocol/requests";
import { save } from "../server/buffers";
import type { Client } from "../server/client";
import type { Server } from "../server/server";
import { count, sentence } from "../wording";
import { outlineOf } from "./outline";
import type { ResultTree } from "./tree";

const LISTED_CAUSES = 3;

interface Refactoring {
  kind: "rename" | "signature";
  folder: vscode.Uri;
  /** The subject and the change, as the code action gave them. */
  params: Subject;
  wantsPreview: boolean;
}

export async function refactor(server: Server, tree: ResultTree, refactoring: Refactoring): Promise<void> {
  const { kind, folder, params, wantsPreview } = refactoring;
  const plan = await server.request(`purlin/${kind}Plan`, folder, { ...params, preview: true });
  const client = await server.running();
  const outline = outlineOf({ ...plan, kind });
  const showPlan = async () => outline && tree.show(outline, folder);

  const [conflict] = plan.conflicts;
  if (conflict) {
    void notify("error", `Nothing was changed. ${sentence(conflict.message)}`);
    await showPlan();
    return;
  }
  const doubts = plan.sites.filter((site) => site.verdict !== "resolved");
  const hasDoubts = plan.preview && doubts.length > 0;
  if (hasDoubts) void explainDoubts(doubts);
  const isApplied =
    plan.preview && (wantsPreview || hasDoubts)
      ? await preview(client, plan.preview)
      : await apply(client, refactoring, plan);
  if (isApplied && outline?.groups.some((group) => group.needsAttention)) await showPlan();
}

/** The server checks that its edit has landed. Then the files are saved, as after the editor's own rename. */
async function apply(
  client: Client,
  { kind, folder, params }: Refactoring,
  { planId }: Plan,
): Promise<boolean> {
  const command = { command: `purlin.${kind}`, arguments: [{ ...params, planId, folder: String(folder) }] };
  const { applied, changedFiles } = (await client.sendRequest(ExecuteCommandRequest.type, command)) as Plan;
  if (changedFiles.length > 1 && vscode.workspace.getConfiguration("files").get("refactoring.autoSave")) {
    await save(changedFiles.map((path) => uriOf(folder, path)));
  }
  return applied;
}

/** The preview opens grouped by file, where a cause shows only on hover. */
async function explainDoubts(doubts: Site[]): Promise<void> {
  const causes = [...new Set(doubts.map((site) => site.explanation))].slice(0, LISTED_CAUSES).join("; ");
  const text = `${count(doubts.length, "doubtful site")} left unticked: ${causes}.`;
  if (await notify("info", text, "Group by Cause")) {
    await vscode.commands.executeCommand("refactorPreview.groupByType");
  }
}

async function preview(client: Client, planned: WorkspaceEdit): Promise<boolean> {
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(planned);
  if (!client.validateWorkspaceEdit(planned)) throw new Error("A file has changed meanwhile. Try again.");
  const [existing] = edit.entries()[0] ?? [];
  // VS Code opens its preview only for an edit that needs confirmation. This one does nothing, and is not listed.
  if (existing) edit.createFile(existing, { ignoreIfExists: true }, { needsConfirmation: true, label: "" });
  return vscode.workspace.applyEdit(edit, { isRefactoring: true });
}
