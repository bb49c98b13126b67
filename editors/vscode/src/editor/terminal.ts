// Runs a shell line where the user can watch it and type to it.

import * as vscode from "vscode";

/** Whether it succeeded. */
export async function runInTerminal(line: string, folder?: vscode.Uri): Promise<boolean> {
  const options = { cwd: folder?.fsPath };
  // Without `pipefail`, a download that fails is an empty script that succeeds.
  const execution =
    process.platform === "win32"
      ? new vscode.ShellExecution(line, options)
      : new vscode.ProcessExecution("bash", ["-o", "pipefail", "-c", line], options);
  const task = new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, line, "Purlin", execution);
  const listeners: vscode.Disposable[] = [];
  const isOurs = ({ task: ended }: vscode.TaskExecution) => ended.source === "Purlin" && ended.name === line;
  const succeeded = new Promise<boolean>((resolve) => {
    listeners.push(
      vscode.tasks.onDidEndTaskProcess((end) => {
        if (isOurs(end.execution)) resolve(end.exitCode === 0);
      }),
      vscode.tasks.onDidEndTask((end) => {
        if (isOurs(end.execution)) resolve(false);
      }),
    );
  });
  try {
    await vscode.tasks.executeTask(task);
    return await succeeded;
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}
