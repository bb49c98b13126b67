export function activate(api) {
  let finishedTasks = 0;
  api.on("finished", () => {
    finishedTasks += 1;
  });

  api.registerTool({
    name: "PLUGIN_hello",
    description: "Greet somebody.",
    inputSchema: {
      type: "object",
      properties: { who: { type: "string", description: "Whom to greet." } },
    },
    readOnly: true,
    run: ({ who = "world" }) => `Hello, ${who}. Tasks finished so far: ${finishedTasks}.`,
  });

  return () => {
    // Release here whatever the plugin holds.
  };
}
