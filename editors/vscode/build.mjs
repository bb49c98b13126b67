// Bundles the extension and the chat's page into dist/, with the licences of what is bundled.

import { build } from "esbuild";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";

const shared = { bundle: true, minify: true, metafile: true, outdir: "dist", logLevel: "warning" };

await rm("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  build({
    ...shared,
    entryPoints: { extension: "src/extension.ts" },
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({
    ...shared,
    entryPoints: { chat: "src/webview/main.tsx" },
    target: "chrome122",
    loader: { ".ttf": "file" },
  }),
]);

const inputs = bundles.flatMap((bundle) => Object.keys(bundle.metafile.inputs));
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const licences = [await readFile("../../LICENSE", "utf8")];
for (const folder of [...packages].sort()) {
  for (const name of (await readdir(folder)).filter((name) => /^licen[cs]e/i.test(name))) {
    licences.push(`==== ${folder}/${name}\n\n${await readFile(`${folder}/${name}`, "utf8")}`);
  }
}
await writeFile("dist/LICENSES.txt", licences.join("\n\n"));
