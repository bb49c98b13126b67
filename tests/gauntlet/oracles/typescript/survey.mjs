// The declarations that can be sampled.

import ts from "typescript";
import { tokenAt } from "./project.mjs";

/** @param {import("./project.mjs").Project} project */
export function survey(project) {
  const checker = project.program.getTypeChecker();
  /** @type {object[]} */
  const declarations = [];
  /** @param {ts.Node} node */
  const visit = (node) => {
    const kind = ts.isMemberName(node) && node.text !== "this" && kindOf(node, checker);
    if (kind) declarations.push({ ...tokenAt(node.getSourceFile(), node.getStart()), name: node.text, kind });
    node.forEachChild(visit);
  };
  project.files.forEach(visit);
  return { files: project.files.map((file) => tokenAt(file, 0).path), declarations };
}

/** @type {(name: ts.Node, checker: ts.TypeChecker) => string | undefined} */
function kindOf(name, checker) {
  const node = name.parent;
  if (!("name" in node) || node.name !== name) return undefined;
  if (ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return "method";
  if (ts.isClassElement(node) || ts.isTypeElement(node) || ts.isEnumMember(node)) return "field";
  if (ts.isParameter(node)) return ts.getModifiers(node) ? "field" : "parameter";
  if (ts.isFunctionDeclaration(node)) return "function";
  if (ts.isVariableDeclaration(node)) return ts.isFunctionLike(node.initializer) ? "function" : undefined;
  if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) return "type";
  if (ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node)) return "type";
  if (ts.isPropertyAccessExpression(node) && ts.isBinaryExpression(node.parent)) {
    if (node.getText() === "module.exports") return undefined;
    // JavaScript declares members by assigning to them.
    const first = checker.getSymbolAtLocation(name)?.declarations?.[0];
    if (node.parent.left !== node || (first !== node && first !== node.parent)) return undefined;
    return ts.isFunctionLike(node.parent.right) ? "method" : "field";
  }
  return undefined;
}
