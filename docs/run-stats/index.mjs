import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";

export function activate(api) {
  // A line for each task, so that several Purlins can add to it at once.
  const log = join(api.dataFolder, "tasks.jsonl");
  const callsBySession = new Map();

  api.on("toolFinished", ({ sessionId, tool, error }) => {
    const calls = callsBySession.get(sessionId) ?? [];
    callsBySession.set(sessionId, [...calls, { tool, failed: Boolean(error) }]);
  });

  api.on("finished", async ({ sessionId, ok, durationMs, usage, command }) => {
    const calls = callsBySession.get(sessionId) ?? [];
    callsBySession.delete(sessionId);
    if (command) return;
    await appendFile(log, `${JSON.stringify({ workspace: api.workspace, ok, durationMs, usage, calls })}\n`);
  });

  api.registerTool({
    name: "run_stats",
    description: "Statistics of this project's tasks: how many passed, their time, tokens, cost and tools.",
    readOnly: true,
    async run() {
      const lines = (await readFile(log, { encoding: "utf8", flag: "a+" })).split("\n").filter(Boolean);
      return summarise(lines.map((line) => JSON.parse(line)).filter((it) => it.workspace === api.workspace));
    },
  });

  api.registerSkills("skills");

  return () => callsBySession.clear();
}

function summarise(tasks) {
  const sum = (part) => tasks.reduce((total, task) => total + (part(task) ?? 0), 0);
  const calls = tasks.flatMap((task) => task.calls);
  const tools = [...new Set(calls.map((call) => call.tool))].sort().map((tool) => {
    const own = calls.filter((call) => call.tool === tool);
    return `${tool}: ${own.length} called, ${own.filter((call) => call.failed).length} failed`;
  });
  return [
    `tasks: ${tasks.length} run, ${sum((task) => Number(task.ok))} done`,
    `time: ${(sum((task) => task.durationMs) / 1000).toFixed(1)}s`,
    `tokens: ${sum((task) => task.usage.inputTokens)} in, ${sum((task) => task.usage.outputTokens)} out`,
    `known cost: $${sum((task) => task.usage.costUsd).toFixed(4)}`,
    ...tools,
  ].join("\n");
}
