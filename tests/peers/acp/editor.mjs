// An editor on the official client. Like Zed, it hands out text with `\n` alone and saves what it is sent.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";

const acp = await import(
  `${process.env.ACP_SDK}/node_modules/@agentclientprotocol/sdk/dist/v1/stable/acp.js`
);

export const read = (path) => readFileSync(path, "utf8");

export class Editor {
  /** Unsaved texts, by absolute path. */
  buffers = new Map();
  readOnly = new Set();
  updates = [];
  questions = [];
  /** The names of the options that the user is going to pick. */
  answers = [];
  onUpdate = () => {};
  onSave = () => {};

  static async start() {
    const editor = new Editor();
    const server = spawn(process.env.PURLIN_BINARY, ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
    const { fs, session } = acp.methods.client;
    const connection = acp
      .client({ name: "test" })
      .onRequest(fs.readTextFile, ({ params }) => ({ content: editor.text(params.path) }))
      .onRequest(fs.writeTextFile, ({ params }) => editor.save(params.path, params.content))
      .onRequest(session.requestPermission, ({ params }) => editor.answer(params))
      .onNotification(session.update, ({ params }) => {
        editor.updates.push(params.update);
        editor.onUpdate(params.update);
      })
      .connect(acp.ndJsonStream(Writable.toWeb(server.stdin), Readable.toWeb(server.stdout)));
    Object.assign(editor, { server, exited: once(server, "exit"), agent: connection.agent });
    editor.introduction = await editor.agent.request("initialize", {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: { fs: { readTextFile: true, writeTextFile: true } },
    });
    return editor;
  }

  text(path) {
    return this.buffers.get(resolve(path)) ?? read(path).replaceAll("\r\n", "\n");
  }

  type(path, change) {
    this.buffers.set(resolve(path), change(this.text(path)));
  }

  save(path, text) {
    assert(!this.readOnly.has(path), "read-only");
    writeFileSync(path, read(path).includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    this.buffers.delete(path);
    this.onSave();
    return {};
  }

  answer(question) {
    this.questions.push(question.toolCall);
    const name = this.answers.shift();
    const { optionId } = question.options.find((option) => option.name === name);
    return { outcome: { outcome: "selected", optionId } };
  }

  async open(method = "session/new", more = {}) {
    const answer = await this.agent.request(method, { cwd: process.cwd(), mcpServers: [], ...more });
    this.sessionId = answer.sessionId ?? more.sessionId;
    return answer;
  }

  async prompt(prompt, ...answers) {
    Object.assign(this, { answers, updates: [], questions: [] });
    const blocks = typeof prompt === "string" ? [{ type: "text", text: prompt }] : prompt;
    const response = await this.agent.request("session/prompt", {
      sessionId: this.sessionId,
      prompt: blocks,
    });
    assert.deepEqual(this.answers, [], "a question was not asked");
    return response;
  }

  ofKind(kind) {
    return this.updates.filter((update) => update.sessionUpdate === kind);
  }

  endings() {
    return this.ofKind("tool_call_update").filter((update) => update.status !== "in_progress");
  }

  said(kind = "agent_message_chunk") {
    return this.ofKind(kind)
      .map((update) => update.content.text)
      .join("");
  }

  /** The server must go by itself. */
  async quit() {
    this.server.stdin.end();
    assert.deepEqual(await this.exited, [0, null]);
  }
}
