// Keeps one server running: starts it when it may run, and again after a crash or a change of settings.

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient";
import { projectFolders } from "../editor/places";
import type { Requests } from "../protocol/requests";
import { findBinary } from "./binary";
import { Client } from "./client";
import { keepsStopping, missingBinary, NO_FOLDER, type Obstacle, UNTRUSTED } from "./obstacles";

const MAX_CRASHES = 4;
const CRASH_WINDOW_MS = 3 * 60_000;

export class Server {
  readonly log = vscode.window.createOutputChannel("Purlin", { log: true });
  readonly middleware: Middleware = {};
  obstacle: Obstacle | undefined;

  private readonly creating = new vscode.EventEmitter<Client>();
  private readonly settling = new vscode.EventEmitter<Client | undefined>();
  private readonly losing = new vscode.EventEmitter<void>();
  /** A client is about to start, and needs its handlers. */
  readonly onWillStart = this.creating.event;
  /** The client is running, or else there is an obstacle. */
  readonly onDidSettle = this.settling.event;
  /** The server is gone, and its tasks and questions with it. */
  readonly onDidStop = this.losing.event;

  private client: Client | undefined;
  /** Starts and stops take turns on this. */
  private settled = Promise.resolve();
  private crashTimes: number[] = [];

  /** Starts the server, and follows whatever decides whether and how it runs. */
  watch(): vscode.Disposable {
    const restart = () => void this.restart();
    restart();
    return vscode.Disposable.from(
      vscode.workspace.onDidGrantWorkspaceTrust(restart),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("purlin")) restart();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        if (this.obstacle === NO_FOLDER || projectFolders().length === 0) restart();
      }),
    );
  }

  restart(): Promise<void> {
    this.crashTimes = [];
    return this.inTurn(() => this.start());
  }

  stop(): Promise<void> {
    return this.inTurn(() => Promise.resolve());
  }

  /** Waits for a start that is under way. Fails with advice if the server cannot run. */
  async running(): Promise<Client> {
    for (let awaited; awaited !== this.settled;) await (awaited = this.settled);
    if (this.client) return this.client;
    throw new Error(
      this.obstacle ? `${this.obstacle.title}. ${this.obstacle.advice}` : "Purlin has stopped.",
    );
  }

  async request<Method extends keyof Requests>(
    method: Method,
    folder: vscode.Uri,
    params: Requests[Method][0],
  ): Promise<Requests[Method][1]> {
    const client = await this.running();
    return client.sendRequest(method, { ...params, folder: folder.toString() });
  }

  private inTurn(afterStopping: () => Promise<void>): Promise<void> {
    this.settled = this.settled
      .then(() => this.release())
      .then(afterStopping)
      .catch((error: unknown) => this.log.error(String(error)));
    return this.settled;
  }

  private async release(): Promise<void> {
    const client = this.client;
    if (!client) return;
    this.client = undefined;
    this.losing.fire();
    // One that does not stop in time is killed by the library.
    if (client.isRunning()) await client.stop().catch(() => undefined);
  }

  private async start(): Promise<void> {
    this.obstacle = await this.launch();
    this.settling.fire(this.client);
  }

  private async launch(): Promise<Obstacle | undefined> {
    const [folder] = projectFolders();
    if (!folder) return NO_FOLDER;
    if (!vscode.workspace.isTrusted) return UNTRUSTED;
    const setting = vscode.workspace.getConfiguration("purlin").get<string | null>("path")?.trim() ?? "";
    const binary = findBinary(setting, folder.uri.fsPath);
    if (!binary) return missingBinary(setting);

    this.crashTimes = this.crashTimes.filter((time) => Date.now() - time < CRASH_WINDOW_MS);
    if (this.crashTimes.length >= MAX_CRASHES) return keepsStopping(binary);
    const onClosed = () => {
      if (this.client !== client) return;
      this.crashTimes.push(Date.now());
      void this.inTurn(() => this.start());
    };
    const client: Client = new Client({ binary, log: this.log, middleware: this.middleware, onClosed });
    this.creating.fire(client);
    try {
      await client.start();
    } catch {
      return keepsStopping(binary);
    }
    this.client = client;
    return undefined;
  }
}
