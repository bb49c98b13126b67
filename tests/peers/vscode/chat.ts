// Asks about a selection that has a problem, reads a hostile reply, and tries commands, models, history and a theme.

import assert from "node:assert/strict";
import { button, play, until } from "./editor.ts";

await play(async (editor) => {
  const { page, chat, prompt, question } = editor;
  const log = chat.getByRole("log");

  await editor.open("broken.json", 2, 1);
  await page.keyboard.press("Shift+End");
  await editor.openChat();
  await button(chat, "broken.json:2").waitFor();
  await button(chat, "1 problem").waitFor();
  await editor.send("what is wrong here?");

  await question.getByText("echo '<b>ran</b>' ‹U+202E›").waitFor();
  await editor.send("and be brief");
  await chat.getByText("Next: and be brief").waitFor();
  await prompt.press("Control+Enter");
  await editor.expectReply('<img src="x" onerror="document.body.remove()">');
  await log.locator(".user", { hasText: "and be brief" }).waitFor();
  await log.getByText("[press](command:workbench.action.closeWindow)").waitFor();
  assert.equal(await log.locator("img, script, a, b").count(), 0);
  assert.equal(await log.locator(".markdown strong").textContent(), "comma");
  await button(log, "shape.go:5").click();
  await editor.expectCursor("shape.go", 5, 1);

  await editor.send("go on");
  await log.locator("pre", { hasText: "half a block" }).waitFor();
  await button(chat, /^Stop/).click();
  await editor.expectReply("Stopped");

  await prompt.fill("/cle");
  await chat.getByRole("option", { name: "/clear" }).click();
  await prompt.press("Enter");
  await chat.getByText("What shall we work on?").waitFor();
  await button(chat, "scripted").click();
  await editor.pick("ollama:second");
  await button(chat, "second").waitFor();
  await editor.send("who are you?");
  await editor.expectReply("The second.");

  await editor.send("look around");
  await log.locator(".tool", { hasText: /Subagent-.*read_file notes.md/ }).waitFor();
  await log.locator(".tool", { hasText: /Subagent-.*look left/ }).waitFor();
  await button(chat, /^Stop/).click();
  await editor.expectReply("Stopped");

  await editor.command("Purlin: Open an Earlier Conversation");
  await editor.pick("what is wrong here?");
  await log.locator(".markdown strong", { hasText: "comma" }).waitFor();
  await log.locator(".tool", { hasText: "echo" }).waitFor();

  const textColor = () => log.evaluate((element) => getComputedStyle(element).color);
  const onLight = await textColor();
  await editor.command("Preferences: Toggle between Light/Dark Themes");
  await until(async () => (await textColor()) === onLight, false);
});
