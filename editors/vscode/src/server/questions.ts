// Answers `purlin/ask`: the questions on the way to a model.

import * as vscode from "vscode";
import { inert } from "../editor/notifications";
import { pickModel } from "../editor/pickers";
import { runInTerminal } from "../editor/terminal";
import type { Question } from "../protocol/tasks";

/** `undefined` if the user declines. `token` takes back a question whose task has ended. */
export async function answerQuestion(
  question: Question,
  token: vscode.CancellationToken,
): Promise<string | undefined> {
  const { title } = question;
  switch (question.kind) {
    case "model":
      return pickModel(question.list, title, token);
    case "choice":
      return vscode.window.showQuickPick(question.options, { title, ignoreFocusOut: true }, token);
    case "key":
      return askForKey(title, question.url, token);
    case "confirm":
      return (await agrees(title, "Yes")) ? "yes" : undefined;
    case "command": {
      const mayRun =
        (await agrees(title, "Run in a Terminal", question.command)) && !token.isCancellationRequested;
      return mayRun && (await runInTerminal(question.command)) ? "yes" : undefined;
    }
    default:
      return undefined;
  }
}

async function agrees(title: string, consent: string, detail?: string): Promise<boolean> {
  const question = inert(`${title}?`);
  return (await vscode.window.showInformationMessage(question, { modal: true, detail }, consent)) === consent;
}

async function askForKey(title: string, url: string | null, token: vscode.CancellationToken) {
  const page = url && /^https:\/\/[^\s()]+$/.test(url) ? `Make one at [${url}](${url}).` : undefined;
  const options = { title, prompt: page, placeHolder: "Paste the key", password: true, ignoreFocusOut: true };
  return (await vscode.window.showInputBox(options, token))?.trim();
}
