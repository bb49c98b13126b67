// Takes one hunk of an edit to an open file, rejects the next edit with a comment, and undoes the task.

import assert from "node:assert/strict";
import { button, onDisk, play, until } from "./editor.ts";

await play(async (editor) => {
  const { page, chat, question } = editor;
  const before = onDisk("notes.md");
  await editor.open("notes.md");
  await editor.openChat();
  await editor.send("shout the ends of the notes");

  await editor.status.getByText("Purlin is asking").waitFor();
  await until(() => question.locator(".added").allTextContents(), ["ONE é", "EIGHT"]);
  await question.getByRole("checkbox", { name: "Line 1" }).click();
  await button(question, "Allow 1 of 2").waitFor();

  // The diff editor shares its ticks with the chat.
  await button(question, "Open in the diff editor").click();
  const proposed = page.locator(".editor.modified");
  await proposed.getByText("ONE é", { exact: true }).click();
  await button(page, "Reject or Accept the Hunk at the Cursor").click();
  await button(question, "Allow").waitFor();
  await proposed.getByText("EIGHT", { exact: true }).click();
  await button(page, "Reject or Accept the Hunk at the Cursor").click();
  await button(question, "Allow 1 of 2").waitFor();
  await button(page, /^Apply the Ticked Changes/).click();
  await page.locator(".tab", { hasText: "proposed" }).waitFor({ state: "detached" });

  await question.getByText("four").waitFor();
  await question.getByRole("textbox").fill("digits will do");
  await button(question, "Reject").click();
  await editor.expectReply("I changed the first line.");
  await chat.getByText("Allowed 1 of 2 hunks").waitFor();

  await editor.expectCode("ONE é");
  assert.equal(onDisk("notes.md"), before, "an open file is edited in its buffer");
  await editor.command("File: Save All Files");
  await until(() => onDisk("notes.md"), before.replace("one", "ONE"));

  await button(chat, "Undo").click();
  await editor.expectReply("Undid");
  await editor.expectCode("one é");
  await editor.command("File: Save All Files");
  await until(() => onDisk("notes.md"), before);
});
