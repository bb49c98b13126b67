// Starts code-server with the packaged extension, and finds the processes that came of it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const DATA = join(homedir(), "code-server");
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.acceptSuggestionOnCommitCharacter": false,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": false,
  "extensions.autoCheckUpdates": false,
  // The default would hide what goes wrong with unsaved buffers.
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.enableExperiments": false,
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export function required(variable: string): string {
  return process.env[variable] ?? assert.fail(`${variable} is not set; run tests/peers/run`);
}

function writeSettings(scope: "User" | "Machine", settings: Record<string, unknown>): void {
  mkdirSync(join(DATA, scope), { recursive: true });
  writeFileSync(join(DATA, scope, "settings.json"), JSON.stringify(settings));
}

/** It and all that it starts end with this script. */
export async function startCodeServer(asksForTrust: boolean): Promise<{ address: string; pid: number }> {
  writeSettings("User", SETTINGS);
  // A remote window does not take this one from the user's settings.
  writeSettings("Machine", { "purlin.path": required("PURLIN_BINARY") });
  const common = [
    join(required("CODE_SERVER"), "share/code-server/out/node/entry.js"),
    `--user-data-dir=${DATA}`,
    `--extensions-dir=${join(DATA, "extensions")}`,
  ];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", TMPDIR: homedir() };
  execFileSync(process.execPath, [...common, "--install-extension", required("PURLIN_VSIX")], { env });

  const unwanted = ["telemetry", "update-check", "getting-started-override", "proxy"];
  if (!asksForTrust) unwanted.push("workspace-trust");
  const flags = ["--bind-addr=127.0.0.1:0", "--auth=none", ...unwanted.map((it) => `--disable-${it}`)];
  const child = spawn(process.execPath, [...common, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  await once(child, "spawn");
  const pid = child.pid ?? assert.fail("code-server has no process");
  process.on("exit", () => killIfAlive(-pid));
  for await (const line of createInterface(child.stdout)) {
    const address = /HTTP server listening on (\S+)/.exec(line)?.[1];
    if (!address) continue;
    setImmediate(() => child.stdout.resume());
    return { address, pid };
  }
  assert.fail("code-server ended before it listened");
}

export function killIfAlive(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** The living processes of a group. */
export function processesOf(group: number): { pid: number; name: string }[] {
  return readdirSync("/proc").flatMap((entry) => {
    const [, name = "", state, itsGroup] = /^\d+ \((.*)\) (\S) \d+ (\d+)/.exec(statusOf(entry)) ?? [];
    return Number(itsGroup) === group && state !== "Z" ? [{ pid: parseInt(entry), name }] : [];
  });
}

function statusOf(entry: string): string {
  try {
    return /^\d+$/.test(entry) ? readFileSync(`/proc/${entry}/stat`, "utf8") : "";
  } catch {
    // It has ended since the list was made.
    return "";
  }
}
