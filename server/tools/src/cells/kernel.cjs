// Runs each line of its input, a JSON string, as a cell, and then prints the marker and how the cell went.
// The inspector's REPL mode lets a cell await at its top level, and declare a name again.
{
  const { Session } = require("node:inspector/promises");
  const { createInterface } = require("node:readline");
  const marker = process.argv.pop();
  const print = process.stdout.write.bind(process.stdout);
  const session = new Session();
  session.connect();
  process.on("uncaughtException", (error) => console.log(error));

  const show = async ({ objectId, type, value, unserializableValue }) => {
    if (objectId) {
      const functionDeclaration = "function () { console.log(this instanceof Error ? String(this) : this); }";
      await session.post("Runtime.callFunctionOn", { objectId, functionDeclaration });
    } else if (type !== "undefined") {
      console.log(unserializableValue ?? require("node:util").inspect(value));
    }
  };

  (async () => {
    for await (const line of createInterface({ input: process.stdin })) {
      const cell = { expression: JSON.parse(line), replMode: true, awaitPromise: true };
      const { result, exceptionDetails } = await session.post("Runtime.evaluate", cell);
      await show(exceptionDetails?.exception ?? result);
      print(marker + (exceptionDetails ? "-" : "+"));
    }
  })();
}
