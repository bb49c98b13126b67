// A user of VS Code in a browser. Each step waits for what it needs, and none for a length of time.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { killIfAlive, processesOf, required, startCodeServer } from "./processes.ts";

const PATIENCE_MS = 120_000;
const POLL_MS = 100;
const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Opens the working folder and plays `script` there. A failure leaves a screenshot at $SCREENSHOT. */
export async function play(
  script: (editor: Editor) => Promise<void>,
  { asksForTrust = false } = {},
): Promise<never> {
  const { address, pid } = await startCodeServer(asksForTrust);
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: CHROMIUM_FLAGS });
  const page = await browser.newPage({ viewport: { width: 1200, height: 760 } });
  page.setDefaultTimeout(PATIENCE_MS);
  try {
    await page.goto(`${address}?folder=${encodeURIComponent(process.cwd())}`);
    const editor = new Editor(page, pid);
    await editor.status.waitFor();
    await script(editor);
  } catch (error) {
    console.error(error, `\nThe window is in ${required("SCREENSHOT")}`);
    await page.screenshot({ path: required("SCREENSHOT") });
    process.exitCode = 1;
  }
  await browser.close();
  process.exit();
}

/** Waits until `look` gives what is expected. */
export async function until<Value>(look: () => Value | Promise<Value>, expected: Value): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    if (isDeepStrictEqual(await look(), expected)) return;
    await setTimeout(POLL_MS);
  }
  assert.deepEqual(await look(), expected);
}

export function onDisk(path: string): string {
  return readFileSync(path, "utf8");
}

export function button(within: Locator | FrameLocator | Page, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

export class Editor {
  readonly page: Page;
  readonly chat: FrameLocator;
  readonly prompt: Locator;
  /** The approval that waits for an answer. */
  readonly question: Locator;
  readonly status: Locator;
  private readonly group: number;

  constructor(page: Page, group: number) {
    this.page = page;
    this.group = group;
    this.chat = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    this.prompt = this.chat.getByRole("textbox", { name: "Task" });
    this.question = this.chat.locator(".approval.waiting");
    this.status = page.locator(".statusbar-item[id^='purlin.purlin.purlin']");
  }

  servers(): number[] {
    return processesOf(this.group).flatMap(({ pid, name }) => (name === "purlin" ? [pid] : []));
  }

  /** Kills every process of the editor's own, and so gives none of them the time to stop a server. */
  kill(): void {
    for (const { pid, name } of processesOf(this.group)) if (name !== "purlin") killIfAlive(pid);
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.status.waitFor();
  }

  async command(title: string): Promise<void> {
    await this.search(`>${title}`);
    await this.pick(title);
  }

  /** Chooses from the list that is open. */
  async pick(label: string): Promise<void> {
    const rows = this.page.locator(".quick-input-list .label-name");
    await rows.getByText(label, { exact: true }).first().click();
  }

  /** Types in the box that has this prompt. */
  async answer(prompt: string, text: string): Promise<void> {
    const box = this.page
      .locator(".quick-input-widget", { hasText: prompt })
      .locator(".quick-input-box input");
    await box.fill(text);
    await box.press("Enter");
  }

  async open(file: string, line = 1, column = 1): Promise<void> {
    await this.search(`${file}:${line}:${column}`);
    await this.pick(file);
    await this.expectCursor(file, line, column);
  }

  async expectCursor(file: string, line: number, column: number): Promise<void> {
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
    await this.page.locator(".statusbar-item", { hasText: `Ln ${line}, Col ${column}` }).waitFor();
  }

  /** As from the clipboard, so that no bracket or quote is closed by itself. */
  async type(text: string): Promise<void> {
    await this.page.keyboard.insertText(text);
    await this.expectCode(text);
  }

  async expectCode(text: string): Promise<void> {
    await this.page.locator(".editor-instance .view-line", { hasText: text }).first().waitFor();
  }

  async codeAction(title: string): Promise<void> {
    await this.page.keyboard.press("Control+.");
    const menu = this.page.locator(".action-widget").first();
    const focused = menu.locator(".focused", { hasText: title });
    await menu.getByText(title).waitFor();
    while ((await focused.count()) === 0) await this.page.keyboard.press("ArrowDown");
    await this.page.keyboard.press("Enter");
  }

  async openChat(): Promise<void> {
    await this.status.click();
    await this.chat.locator("main").waitFor();
  }

  async send(task: string): Promise<void> {
    await this.prompt.fill(task);
    await this.prompt.press("Enter");
  }

  /** Waits until the chat has this text and no task runs. */
  async expectReply(text: string): Promise<void> {
    await this.chat.getByRole("log").getByText(text).last().waitFor();
    await button(this.chat, /^Stop/).waitFor({ state: "detached" });
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-list-item:visible", { hasText: text });
  }

  row(text: string): Locator {
    return this.page.locator(".panel .monaco-list-row", { hasText: text });
  }

  private async search(text: string): Promise<void> {
    await this.page.locator(".command-center-center").click();
    await this.page.locator(".quick-input-box input").fill(text);
  }
}
