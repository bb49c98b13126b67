// Switches modes, cancels, kills the server and loads its conversation in the next.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Editor } from "./editor.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

let editor = await Editor.start();
const { sessionId, modes } = await editor.open();
const setMode = (modeId) => editor.agent.request("session/set_mode", { sessionId, modeId });
const onceItSpeaks = (act) => {
  editor.onUpdate = (update) => update.sessionUpdate === "agent_message_chunk" && act();
};
assert.equal(modes.currentModeId, "ask");
await assert.rejects(setMode("other"), /there is no mode/);

await setMode("plan");
editor.type("notes.md", (text) => text.replace("2", "unsaved"));
await editor.prompt([
  { type: "text", text: "look at " },
  { type: "resource_link", name: "notes", uri: `${pathToFileURL("notes.md")}#L2:3` },
  { type: "text", text: " and " },
  { type: "resource", resource: { uri: "https://example.com/a", text: "quoted text" } },
  { type: "image", mimeType: "image/png", data: PIXEL },
]);
assert(!existsSync("made"));
await editor.prompt("/plan off");
assert.equal(editor.ofKind("current_mode_update")[0].currentModeId, "ask");

await setMode("yes");
await editor.prompt("go on");
assert(existsSync("made"));
assert.equal(editor.endings()[0].content[0].content.text, "````\n```\n[exit code 0]\n````\n");

onceItSpeaks(() => editor.agent.notify("session/cancel", { sessionId }));
assert.equal((await editor.prompt("and then")).stopReason, "cancelled");

onceItSpeaks(() => setMode("ask"));
assert.equal((await editor.prompt("with fewer rights")).stopReason, "cancelled");

onceItSpeaks(() => editor.server.kill("SIGKILL"));
await assert.rejects(editor.prompt("cut short"));

editor = await Editor.start();
const { sessions } = await editor.agent.request("session/list", { cwd: process.cwd() });
assert.equal(sessions[0].sessionId, sessionId);
await assert.rejects(editor.open("session/load", { sessionId: "other" }), /no conversation/);
await editor.open("session/load", { sessionId });
assert.match(editor.said("user_message_chunk"), /^look at.*cut short$/s);
assert.match(editor.said(), /A plan\.\s+Ran\./);
assert(editor.ofKind("available_commands_update")[0].availableCommands.some(({ name }) => name === "undo"));
await editor.prompt("still there");
assert.equal(editor.said(), "Back.");

// An editor that goes in the middle of a task leaves no server.
onceItSpeaks(() => editor.server.stdin.end());
await editor.prompt("one more").catch(() => {});
assert.deepEqual(await editor.exited, [0, null]);
