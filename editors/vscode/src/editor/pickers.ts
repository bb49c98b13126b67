// The lists to choose a model, a conversation or a mode from.

import * as vscode from "vscode";
import type { Mode } from "../chat/messages";
import type { Models, SessionSummary } from "../protocol/tasks";
import { count, MODES } from "../wording";

const GROUPS = {
  installed: "On this computer",
  download: "To download",
  shortlist: "Hosted",
  vendor: "More from your vendors",
};
const ANOTHER = { label: "$(edit) Another model...", description: "Type its spec", alwaysShow: true };

/** Returns a spec. */
export async function pickModel(list: Models, title: string, token?: vscode.CancellationToken) {
  const separator = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const item = (spec: string, description: string) => {
    const iconPath = new vscode.ThemeIcon(spec === list.current ? "check" : "blank");
    return { label: spec, description, iconPath };
  };
  const items: vscode.QuickPickItem[] = Object.entries(GROUPS).flatMap(([group, label]) => {
    const models = list.models.filter((model) => model.group === group);
    return [separator(label), ...models.map((model) => item(model.spec, model.note))];
  });
  items.push(separator(""), item("auto", "Let Purlin choose for each task"), ANOTHER);
  const placeHolder = list.problems.length > 0 ? list.problems.join("; ") : "Type to filter";
  const options = { title, placeHolder, matchOnDescription: true, ignoreFocusOut: true };
  const picked = await vscode.window.showQuickPick(items, options, token);
  if (picked !== ANOTHER) return picked?.label;
  const example = "ollama:TAG, anthropic:MODEL, oai:URL#MODEL";
  const typed = await vscode.window.showInputBox(
    { title, placeHolder: example, ignoreFocusOut: true },
    token,
  );
  return typed?.trim() ? typed.trim() : undefined;
}

/** Returns an id. */
export async function pickSession(sessions: SessionSummary[], current: string | undefined) {
  const items = sessions.map(({ id, name, title, time, tasks }) => {
    const when = new Date(time).toLocaleString(vscode.env.language, {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const iconPath = new vscode.ThemeIcon(id === current ? "check" : "comment-discussion");
    return { id, label: name ?? title, description: `${when} · ${count(tasks, "task")}`, iconPath };
  });
  const placeHolder = items.length > 0 ? "Choose one to go on with" : "This folder has none yet";
  return (await vscode.window.showQuickPick(items, { title: "Conversations", placeHolder }))?.id;
}

export async function pickMode(current: Mode): Promise<Mode | undefined> {
  const items = (["ask", "plan", "yes"] as const).map((mode) => {
    const iconPath = new vscode.ThemeIcon(mode === current ? "check" : "blank");
    return { mode, label: MODES[mode].label, description: MODES[mode].description, iconPath };
  });
  return (await vscode.window.showQuickPick(items, { title: "What the next tasks may do" }))?.mode;
}
