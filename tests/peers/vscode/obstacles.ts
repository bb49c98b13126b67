// Opens a folder that is not trusted and names a program of its own. That is broken, then missing, then mended.

import assert from "node:assert/strict";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { button, type Editor, play } from "./editor.ts";
import { required } from "./processes.ts";

async function script(editor: Editor): Promise<void> {
  const { page, chat } = editor;
  await editor.openChat();
  await chat.getByText("This workspace is not trusted").waitFor();
  await editor.command("Purlin: Find Dead Code");
  await editor.notification("This workspace is not trusted").waitFor();
  assert.deepEqual(editor.servers(), []);
  assert.equal(existsSync("started"), false, "the folder's own program ran");

  await button(chat, "Manage Workspace Trust").click();
  await button(page.locator(".workspace-trust-editor"), /^Trust/)
    .first()
    .click();
  await chat.getByText("Purlin's server keeps stopping").waitFor();
  assert.equal(existsSync("started"), true);
  await button(page, /^Close Modal Editor/).click();

  rmSync("program");
  await button(chat, "Try Again").click();
  await chat.getByText("The purlin program was not found").waitFor();
  await button(editor.notification("“./program”"), "Set the Path").waitFor();

  symlinkSync(required("PURLIN_BINARY"), "program");
  await button(chat, "Try Again").click();
  await button(chat, "Find dead code").click();
  await editor.expectReply("No model call");
}

await play(script, { asksForTrust: true });
