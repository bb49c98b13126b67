// Types calls without saving, looks at their impact, and renames: at once while all is sure, then through the preview.

import assert from "node:assert/strict";
import { button, onDisk, play, until } from "./editor.ts";

const FILES = ["other.go", "shape.go", "total [1].go"];
const saved = (name: string) => FILES.filter((file) => onDisk(file).includes(name));

await play(async (editor) => {
  const { page } = editor;
  const rename = async (name: string) => {
    await editor.open("total [1].go", 3, 38);
    await editor.command("Purlin: Rename with Graph");
    await editor.answer("name", name);
  };

  await editor.open("other.go", 2, 1);
  await editor.type('var é, typed = "😀", Square{}.Area()');
  await editor.open("total [1].go", 3, 38);
  // The bulb shows that the server has started.
  await page.locator(".lightBulbWidget:visible").waitFor();
  await editor.codeAction("Show change impact");
  await editor.row("Impact of Square.Area").getByText("3 sites").waitFor();
  await editor.row("other.go:2").first().click();
  await editor.expectCursor("other.go", 2, 30);
  assert.doesNotMatch(onDisk("other.go"), /typed/);

  await rename("side");
  await editor.row("Conflicts").waitFor();
  await rename("Extent");
  await until(() => saved("Extent"), FILES);

  await editor.open("other.go", 2, 1);
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await editor.type("var taken = one().Extent()");
  await page.keyboard.press("Enter");
  await editor.type("var left = two().Extent()");
  await editor.open("total [1].go", 3, 38);
  await editor.codeAction("Rename with graph");
  await editor.answer("name", "Size");
  await editor.row("taken").waitFor();
  await editor.command("Notifications: Show Notifications");
  await button(editor.notification("2 doubtful sites left unticked"), "Group by Cause").click();
  await editor.row("it depends on a name that is not declared").waitFor();
  await page.keyboard.press("Escape");
  const tick = (text: string) => editor.row(text).getByRole("checkbox");
  assert.equal(await tick("taken").isChecked(), false);
  assert.equal(await tick("left").isChecked(), false);
  await tick("taken").check();
  await button(page, "Apply").click();
  await until(() => saved("Size"), FILES);
  await editor.row("Doubtful sites").waitFor();
});
