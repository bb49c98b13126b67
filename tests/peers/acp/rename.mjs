// Types a call without saving, and renames: once with a file that cannot be written, and once for good.

import assert from "node:assert/strict";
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
assert.match(read("shape.go") + editor.text("other.go"), /Area[^]*Area/);

editor.readOnly.clear();
const done = await editor.prompt(`${TASK} and check with 'grep Size other.go'`, "Allow", "Allow");
assert.deepEqual([done.stopReason, done._meta.purlin.ok], ["end_turn", true]);
assert.deepEqual(
  editor.questions[0].content.map((diff) => diff.path),
  ["other.go", "shape.go", "total [1].go"].map((path) => resolve(path)),
);
await editor.quit();
