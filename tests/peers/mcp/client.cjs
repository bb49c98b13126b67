// Asks `purlin mcp serve` for a symbol's impact with the official TypeScript SDK. Takes the program and a mode.
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

async function main(command, mode) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport({ command, args: ["mcp", "serve"], env: process.env }));
  const { tools } = await client.listTools();
  const { content } = await client.callTool({ name: "change_impact", arguments: { symbol: "area" } });
  const names = tools.map((tool) => tool.name);
  console.log(client.getNegotiatedProtocolVersion(), names.join(), JSON.stringify(content));
  await client.close();
}

main(...process.argv.slice(2));
