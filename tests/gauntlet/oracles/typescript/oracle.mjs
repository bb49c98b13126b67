// Answers the gauntlet's questions with TypeScript's language service. See docs/gauntlet.md.

import { createInterface } from "node:readline";
import { familyOf } from "./family.mjs";
import { Project } from "./project.mjs";
import { survey } from "./survey.mjs";

const project = new Project();
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(answer(JSON.parse(line))));
}

/** @param {import("./project.mjs").Token & { ask: string, name: string, kind: string, changed: string[] }} question */
function answer(question) {
  switch (question.ask) {
    case "survey":
      return survey(project);
    case "family":
      return familyOf(project, question);
    case "check":
      return { errors: project.errors(question.changed) };
    default:
      throw new Error(`no such question: ${question.ask}`);
  }
}
