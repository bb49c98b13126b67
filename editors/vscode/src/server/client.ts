// The language client for one life of `purlin lsp`, over all workspace folders.

import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  MessageType,
  type Middleware,
  RevealOutputChannelOn,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import { notify } from "../editor/notifications";
import { sentence } from "../wording";

const SWITCHES = ["standalone", "callerLenses", "deadCodeHints", "verifyWarnings"];

interface Setup {
  binary: string;
  log: vscode.LogOutputChannel;
  middleware: Middleware;
  onClosed: () => void;
}

export class Client extends LanguageClient {
  constructor({ binary, log, middleware, onClosed }: Setup) {
    const settings = vscode.workspace.getConfiguration("purlin");
    const switches = Object.fromEntries(SWITCHES.map((name) => [name, settings.get(name) === true]));
    super(
      "purlin",
      "Purlin",
      { command: binary, args: ["lsp"] },
      {
        // Every file, whatever its language: the server must not write to disk under an open buffer.
        documentSelector: [{ scheme: "file" }],
        initializationOptions: { prompts: true, review: true, ...switches },
        initializationFailedHandler: () => false,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            onClosed();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      void notify(
        type === MessageType.Error ? "error" : type === MessageType.Warning ? "warning" : "info",
        sentence(message),
      );
    });
  }

  /** Only logs. The library would raise several notifications for one crash, none with advice. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
