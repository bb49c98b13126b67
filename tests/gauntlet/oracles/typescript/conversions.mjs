// The members that the checker takes for each other wherever a value goes to another type.
//
// The service's rename does not follow these: it renames a method of an interface, and leaves alone
// the class that is passed for it without saying `implements`.

import ts from "typescript";

/** Levels of members, type arguments and parameters through which a conversion is followed. */
const DEPTH = 3;

/** @type {WeakMap<ts.Program, Map<string, ts.Declaration[][]>>} */
const found = new WeakMap();

/**
 * The groups of declarations with this name that some conversion pairs.
 * @type {(project: import("./project.mjs").Project, name: string) => ts.Declaration[][]}
 */
export function convertedTogether(project, name) {
  const groups = found.get(project.program) ?? findAll(project);
  found.set(project.program, groups);
  return groups.get(name) ?? [];
}

/** @param {import("./project.mjs").Project} project */
function findAll(project) {
  const checker = project.program.getTypeChecker();
  /** @type {Map<string, ts.Declaration[][]>} */
  const groups = new Map();
  /** @type {Map<ts.Type, Map<ts.Type, number>>} */
  const seen = new Map();
  /** @param {ts.Type} type */
  const objects = (type) => {
    const bound = checker.getBaseConstraintOfType(type) ?? type;
    const parts = bound.isUnion() ? bound.types : [bound];
    return parts.filter((it) => it.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection));
  };
  /** @param {ts.Declaration} declaration */
  const isOwn = (declaration) => project.fileNames.includes(declaration.getSourceFile().fileName);

  /** @type {(source: ts.Type, target: ts.Type, depth: number) => void} */
  const convert = (source, target, depth) => {
    const targets = seen.get(source) ?? new Map();
    if (source === target || depth <= (targets.get(target) ?? 0)) return;
    seen.set(source, targets.set(target, depth));
    const wanted = objects(target);
    for (const from of objects(source).filter((it) => !wanted.includes(it))) {
      const fitting = wanted.filter((to) => checker.isTypeAssignableTo(from, to));
      const alike = fitting.filter((to) => to.symbol && to.symbol === from.symbol);
      for (const to of alike.length > 0 ? alike : fitting) pair(from, to, depth - 1);
    }
  };

  /** @type {(from: ts.Type, to: ts.Type, depth: number) => void} */
  const pair = (from, to, depth) => {
    const areLists = checker.isArrayType(from) && checker.isArrayType(to);
    if (areLists || (from.symbol && from.symbol === to.symbol)) {
      const [ours, theirs] = [from, to].map((it) => /** @type {ts.TypeReference} */ (it).typeArguments ?? []);
      for (const [index, argument] of ours.slice(0, theirs.length).entries()) {
        convert(argument, theirs[index], depth);
      }
      return;
    }
    for (const wanted of to.getProperties()) {
      const given = from.getProperty(wanted.name);
      const declarations = [...new Set([given, wanted].flatMap((it) => it?.declarations ?? []))];
      if (!given || declarations.length < 2 || !declarations.some(isOwn)) continue;
      groups.set(wanted.name, [...(groups.get(wanted.name) ?? []), declarations]);
      convert(checker.getTypeOfSymbol(given), checker.getTypeOfSymbol(wanted), depth);
    }
    const [ours, theirs] = [from, to].map((it) => it.getCallSignatures().at(-1));
    if (!ours || !theirs) return;
    convert(ours.getReturnType(), theirs.getReturnType(), depth);
    for (const [index, passed] of theirs.parameters.slice(0, ours.parameters.length).entries()) {
      convert(checker.getTypeOfSymbol(passed), checker.getTypeOfSymbol(ours.parameters[index]), depth);
    }
  };

  /** @param {ts.Node} node */
  const visit = (node) => {
    const isValue = !ts.isObjectLiteralExpression(node) || node.properties.some(ts.isSpreadAssignment);
    const wanted = isValue && ts.isExpression(node) && checker.getContextualType(node);
    if (wanted) convert(checker.getTypeAtLocation(node), wanted, DEPTH);
    node.forEachChild(visit);
  };
  project.files.forEach(visit);
  return groups;
}
