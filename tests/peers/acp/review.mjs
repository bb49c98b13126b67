// Takes one hunk of an edit, denies the next edit, and undoes the task.

import assert from "node:assert/strict";
import { Editor, read } from "./editor.mjs";

const before = read("notes.md");
const editor = await Editor.start();
await editor.open();
await editor.prompt("see to it", "Choose hunk by hunk", "Allow", "Deny", "Deny");
assert.equal(read("notes.md"), before.replace("one", "ONE"));
assert.match(editor.questions[2].content[0].content.text, /^\+EIGHT$/m);
assert.equal(editor.said("agent_thought_chunk"), "Only one hunk was taken.");
assert.match(editor.said(), /^I changed the first line\./);

const [calls, endings] = [editor.ofKind("tool_call"), editor.endings()];
assert.deepEqual(
  calls.map((call, index) => `${call.kind} ${endings[index].status}`),
  ["read completed", "edit completed", "read completed", "edit failed"],
);
assert.equal(editor.questions[0].toolCallId, calls[1].toolCallId);
assert.equal(endings[1].content[0].newText, read("notes.md"));

editor.type("notes.md", (text) => `${text}typed\n`);
await editor.prompt("/undo");
await editor.quit();
