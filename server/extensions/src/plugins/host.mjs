// Speaks Purlin's plugin protocol for the JavaScript module in the working folder.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

// Standard output carries the protocol, so whatever the plugin prints goes to standard error.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
const send = (message) => write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

const runners = new Map();
const listeners = [];
let cleanUp;

async function load() {
  const manifest = resolve("package.json");
  const require = createRequire(manifest);
  const { name, main, exports } = existsSync(manifest) ? require(manifest) : {};
  const usual = ["index.mjs", "index.js", "index.cjs"].find((file) => existsSync(file));
  if (!exports && !main && !usual) throw new Error("it has no index.mjs, and no `main` in a package.json");
  const module = await import(exports ? name : pathToFileURL(require.resolve(resolve(main ?? usual))));
  const activate = module.activate ?? module.default?.activate;
  if (typeof activate !== "function") throw new Error("it does not export a function `activate`");
  return activate;
}

const methods = {
  async activate({ name, workspace, dataFolder }) {
    const offer = { tools: [], skills: [], mcpServers: {}, events: [] };
    let isActivating = true;
    const early =
      (register) =>
      (...values) => {
        if (!isActivating) throw new Error("this can be registered only while `activate` runs");
        register(...values);
      };
    const activate = await load();
    cleanUp = await activate({
      name,
      workspace,
      dataFolder,
      registerTool: early(({ name, description, inputSchema, readOnly, run }) => {
        if (typeof run !== "function") throw new Error(`the tool ${name} has no function \`run\``);
        offer.tools.push({ name, description, inputSchema, annotations: { readOnlyHint: readOnly } });
        runners.set(name, run);
      }),
      registerSkills: early((folder) => offer.skills.push(folder)),
      registerMcpServer: early((name, definition) => {
        offer.mcpServers[name] = definition;
      }),
      on: early((kind, listener) => {
        offer.events.push(kind);
        listeners.push({ kind, listener });
      }),
    });
    isActivating = false;
    return offer;
  },

  async callTool({ name, arguments: values }) {
    const asText = (text) => ({ content: [{ type: "text", text }] });
    try {
      const result = await runners.get(name)(values);
      if (Array.isArray(result?.content)) return result;
      return asText(typeof result === "string" ? result : (JSON.stringify(result) ?? "Done."));
    } catch (error) {
      return { ...asText(String(error?.message ?? error)), isError: true };
    }
  },

  async event(event) {
    for (const { kind, listener } of listeners) {
      if (kind === event.kind || kind === "*") await listener(event);
    }
  },

  async deactivate() {
    if (typeof cleanUp === "function") await cleanUp();
  },
};

/** With the place in the plugin's own files, where Node gives one. */
function describe(error) {
  const place = error?.stack?.split("\n").find((line) => line.includes(process.cwd()));
  return [error?.message ?? error, place?.trim()].filter(Boolean).join(" ");
}

async function answer({ id, method, params }) {
  try {
    const result = await methods[method](params);
    if (id !== undefined) send({ id, result: result ?? null });
  } catch (error) {
    console.error(error);
    if (id !== undefined) send({ id, error: { code: -32000, message: describe(error) } });
  }
}

// Events are heard one at a time and in order, and a call sees what those before it did.
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const answering = answer(message);
  if (message.method !== "callTool") await answering;
}
process.exit();
