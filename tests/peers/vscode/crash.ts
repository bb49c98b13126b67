// Kills the server in a conversation's first task, reloads the window, and kills the editor in another task.

import assert from "node:assert/strict";
import { play, until } from "./editor.ts";

await play(async (editor) => {
  const { page, chat, question } = editor;
  await editor.open("other.go", 2, 1);
  await editor.type("func typed() {}");
  await editor.openChat();
  await editor.send("remember the heron");
  await question.getByText("touch asked").first().waitFor();

  const [server] = editor.servers();
  process.kill(server ?? assert.fail("no server runs"), "SIGKILL");
  await editor.expectReply("Purlin's server stopped");
  await chat.getByText("Not answered").waitFor();
  await editor.send("which bird is in other.go?");
  await editor.expectReply("A heron.");

  await editor.command("File: Save All Files");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
  await editor.reload();
  await editor.openChat();
  await editor.expectReply("A heron.");
  await editor.send("go on");
  await chat.getByText("Still thinking").waitFor();

  assert.notDeepEqual(editor.servers(), []);
  editor.kill();
  await until(() => editor.servers(), []);
});
