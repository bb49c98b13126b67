// Types a call without saving, and renames: with a read-only file, with typing meanwhile, and for good.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { Editor, read } from "./editor.mjs";

const TASK = "rename Square.Area to Size";

const editor = await Editor.start();
await editor.open();
editor.type("other.go", (text) => `${text}var é, typed = "😀", Square{}.Area()\n`);
await editor.prompt("who calls Square.Area");
assert.match(editor.said(), /other\.go:2:\d+: var é/);

editor.readOnly.add(resolve("total [1].go"));
const refused = await editor.prompt(TASK, "Allow");
assert.equal(refused._meta.purlin.ok, false);
assert.match(editor.said(), /Not done.*so nothing was changed/);
assert.match(read("shape.go") + editor.text("other.go"), /Area.*Area/s);

editor.readOnly.clear();
editor.onSave = () => {
  editor.onSave = () => {};
  editor.type("shape.go", (text) => `${text}// typed meanwhile\n`);
};
await editor.prompt(TASK, "Allow");
assert.match(editor.said(), /shape\.go changed during the edit/);
assert.match(editor.text("shape.go") + editor.text("other.go"), /Area.*typed meanwhile.*Area/s);

// The editor does not reload a file that changes on disk.
editor.buffers.delete(resolve("shape.go"));
editor.type("total [1].go", (text) => text);
appendFileSync("total [1].go", "// pulled\n");
const done = await editor.prompt(`${TASK} and check with 'grep Size other.go'`, "Allow", "Allow");
assert.deepEqual([done.stopReason, done._meta.purlin.ok], ["end_turn", true]);
assert.deepEqual(
  editor.questions[0].content.map((diff) => diff.path),
  ["other.go", "shape.go", "total [1].go"].map((path) => resolve(path)),
);
await editor.quit();
