// Notifications, whose text may quote a file or a model.

import * as vscode from "vscode";
import { messageOf } from "../wording";

/** VS Code makes a link of `[label](command:…)` in a notification or a prompt. This keeps it text. */
export function inert(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function notify(level: "info" | "warning" | "error", text: string, ...choices: string[]) {
  const show = {
    info: vscode.window.showInformationMessage,
    warning: vscode.window.showWarningMessage,
    error: vscode.window.showErrorMessage,
  }[level];
  return show(inert(text), ...choices);
}

const CANCELLED = -32800;

/** Does what the user asked for, and tells them if it fails. */
export async function reportingFailure(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    const isCancelled = error instanceof Error && "code" in error && error.code === CANCELLED;
    if (!isCancelled) void notify("error", messageOf(error));
  }
}
