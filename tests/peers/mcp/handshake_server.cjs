// A server on the first TypeScript SDK, which speaks Streamable HTTP with a handshake and a session. Takes a port.
const { createServer } = require("node:http");
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");

const server = new McpServer({ name: "old", version: "1" });
server.registerTool("session", {}, ({ sessionId }) => ({ content: [{ type: "text", text: sessionId }] }));
const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "the-one-session" });
server.connect(transport).then(() => {
  const answer = (request, response) => transport.handleRequest(request, response);
  createServer(answer).listen(Number(process.argv[2]), "127.0.0.1");
});
