// The tokens that must change with a declaration.
//
// One rename stops short: at a re-export, which it turns into an alias, at a destructured `require`,
// and at a member that also belongs to another interface or to another part of a union.
// So it is repeated from those places, and from the members that conversions pair with its own.

import ts from "typescript";
import { convertedTogether } from "./conversions.mjs";
import { offsetOf, tokenAt } from "./project.mjs";

/** @typedef {import("./project.mjs").Project} Project */
/** @typedef {import("./project.mjs").Token} Token */
/** @typedef {{ file: ts.SourceFile, offset: number, node: ts.Node }} Word */

const PREFERENCES = { providePrefixAndSuffixTextForRename: true };

/** @type {(project: Project, declaration: Token & { name: string, kind: string }) => object} */
export function familyOf(project, declaration) {
  const checker = project.program.getTypeChecker();
  const words = wordsSpelling(project, declaration.name);
  const home = project.file(declaration.path);
  const start = offsetOf(home, declaration);
  const verdict = project.service.getRenameInfo(home.fileName, start, PREFERENCES);
  let refusal = verdict.canRename ? null : verdict.localizedErrorMessage;

  const pending = words.filter((it) => it.file === home && it.offset === start);
  const family = new Set(pending);
  const isParameter = pending.some((it) => ts.isParameter(it.node.parent));
  const isMember = ["field", "method"].includes(declaration.kind);
  const followed = new Set(pending.map((it) => checker.getSymbolAtLocation(it.node)));
  /** @param {Word} word */
  const follow = (word) => {
    const symbol = checker.getSymbolAtLocation(word.node);
    if (symbol && !followed.has(symbol)) pending.push(word);
    followed.add(symbol);
  };
  /** @param {ts.Symbol | undefined} symbol */
  const isInFamily = (symbol) =>
    symbol?.declarations?.some((declared) =>
      [...family].some((it) => it.node === ts.getNameOfDeclaration(declared)),
    );

  for (const from of pending) {
    const found = project.service.findRenameLocations(
      from.file.fileName,
      from.offset,
      false,
      false,
      PREFERENCES,
    );
    for (const { fileName, textSpan } of found ?? []) {
      if (!project.fileNames.includes(fileName)) {
        refusal ??= "a declaration outside the project would have to be renamed too";
      }
      const word = words.find((it) => it.offset === textSpan.start && it.file.fileName === fileName);
      if (!word || isTag(word) || (startsParameterTag(word) && !isParameter)) continue;
      if (declaration.kind === "parameter" && isAccessed(word)) continue;
      family.add(word);
      if (leadsFurther(word)) follow(word);
      const exported = valueExportedBy(word);
      words.filter((it) => isName(it) && it.node === exported).forEach(follow);
    }
    // The service overlooks some members of a CommonJS class, whose symbols the checker has copied.
    for (const word of isMember ? words.filter(isAccessed) : []) {
      if (!family.has(word) && isInFamily(checker.getSymbolAtLocation(word.node))) {
        if (!ruleFor(word, checker, isInFamily)) family.add(word);
      }
    }
    for (const word of words.filter((it) => isName(it) && ts.isBindingElement(it.node.parent))) {
      const alias = aliasAt(word, checker);
      if (alias && isInFamily(checker.getImmediateAliasedSymbol(alias))) follow(word);
    }
    for (const group of isMember ? convertedTogether(project, declaration.name) : []) {
      const names = group.map(ts.getNameOfDeclaration);
      const named = words.filter((word) => isName(word) && names.some((it) => it === word.node));
      if (!named.some((word) => family.has(word))) continue;
      if (group.some((it) => !project.fileNames.includes(it.getSourceFile().fileName))) {
        refusal ??= "a conversion pairs it with a declaration outside the project";
      }
      for (const word of named) {
        if (family.has(word) || pending.includes(word)) continue;
        // From a shorthand, the service would rename the variable and not the member.
        if (ts.isShorthandPropertyAssignment(word.node.parent)) family.add(word);
        else pending.push(word);
      }
    }
  }

  const apart = words.flatMap((word) => {
    const isInherited =
      isMember && Object.hasOwn(Object.prototype, declaration.name) && word.offset !== start;
    const rule = isInherited
      ? "related only through a declaration outside the project"
      : !family.has(word) && ruleFor(word, checker, isInFamily);
    return rule ? [{ ...tokenAt(word.file, word.offset), rule }] : [];
  });
  return { tokens: [...family].map((it) => tokenAt(it.file, it.offset)), refusal, apart };
}

/** @type {(project: Project, name: string) => Word[]} */
function wordsSpelling(project, name) {
  const word = new RegExp(`(?<![\\w$])${name.replaceAll("$", "\\$&")}(?![\\w$])`, "g");
  return project.files.flatMap((file) =>
    [...file.text.matchAll(word)].map(({ index }) => ({ file, offset: index, node: nodeAt(file, index) })),
  );
}

/**
 * The innermost node that holds the offset, or that follows the comment which does.
 * @type {(node: ts.Node, offset: number) => ts.Node}
 */
function nodeAt(node, offset) {
  const child = node.forEachChild((it) => (it.pos <= offset && offset < it.end ? it : undefined));
  return child ? nodeAt(child, offset) : node;
}

/** @param {Word} word */
function isName({ node, offset }) {
  return ts.isMemberName(node) && node.getStart() === offset;
}

/**
 * Whether it follows a dot.
 * @param {Word} word
 */
function isAccessed(word) {
  return (
    isName(word) && ts.isPropertyAccessExpression(word.node.parent) && word.node.parent.name === word.node
  );
}

/**
 * From a method called `param`, the service edits the tag `@param` itself.
 * @param {Word} word
 */
function isTag({ file, offset, node }) {
  return offset < node.getStart() && file.text[offset - 1] === "@";
}

/**
 * The right side of `exports.name = name`, which is CommonJS for `export { name }`.
 * @type {(word: Word) => ts.Node | undefined}
 */
function valueExportedBy(word) {
  const [access, name] = [word.node.parent, word.node.getText()];
  if (!isAccessed(word) || ![`exports.${name}`, `module.exports.${name}`].includes(access.getText())) return;
  return ts.isBinaryExpression(access.parent) && access.parent.left === access
    ? access.parent.right
    : undefined;
}

/**
 * From a field `this.options`, the service edits every `@param options` in the project.
 * @param {Word} word
 */
function startsParameterTag({ file, offset }) {
  return /@param\s+(\{.*\}\s+)?\[?$/.test(file.text.slice(file.text.lastIndexOf("\n", offset), offset));
}

/** @param {Word} word */
function leadsFurther(word) {
  const { parent } = word.node;
  if (!isName(word) || !("name" in parent) || parent.name !== word.node) return false;
  if (ts.isExportSpecifier(parent)) return !parent.propertyName;
  return ts.isClassElement(parent) || ts.isTypeElement(parent) || ts.isPropertyAccessExpression(parent);
}

/** @type {(word: Word, checker: ts.TypeChecker) => ts.Symbol | undefined} */
function aliasAt({ node }, checker) {
  const symbol = checker.getSymbolAtLocation(node);
  return symbol && symbol.flags & ts.SymbolFlags.Alias ? symbol : undefined;
}

/**
 * What a name passes on unchanged: as an import, or as a part of `module.exports = { name }`.
 * @type {(word: Word, checker: ts.TypeChecker) => ts.Symbol | undefined}
 */
function originalAt({ node }, checker) {
  let symbol = checker.getShorthandAssignmentValueSymbol(node.parent) ?? checker.getSymbolAtLocation(node);
  const isAlias = symbol && symbol.flags & ts.SymbolFlags.Alias;
  if (symbol && isAlias) symbol = checker.getAliasedSymbol(symbol);
  const part = symbol?.declarations?.find(ts.isShorthandPropertyAssignment);
  const around = part?.parent.parent;
  if (around && ts.isBinaryExpression(around) && around.left.getText() === "module.exports") {
    return checker.getShorthandAssignmentValueSymbol(part);
  }
  return isAlias ? symbol : undefined;
}

/** @type {(word: Word, checker: ts.TypeChecker, isInFamily: (it: ts.Symbol) => unknown) => string | undefined} */
function ruleFor(word, checker, isInFamily) {
  if (word.offset < word.node.getStart() || !ts.isToken(word.node)) return "in a comment";
  if (!isName(word)) return undefined;
  if (!checker.getSymbolAtLocation(word.node)?.declarations?.length) return "the tool resolves it to nothing";
  if (isFieldOfMethod(word, checker)) return "the tool takes a method for a constructor";
  const original = originalAt(word, checker);
  return original && isInFamily(original) ? "an alias of the same name, which may keep it" : undefined;
}

/**
 * After `object.method = function () { this.field = 1 }`, the checker gives the field to the function.
 * @type {(word: Word, checker: ts.TypeChecker) => boolean}
 */
function isFieldOfMethod(word, checker) {
  const declared = isAccessed(word) ? checker.getSymbolAtLocation(word.node)?.valueDeclaration : undefined;
  const method =
    declared?.getText().startsWith("this.") && ts.findAncestor(declared, ts.isFunctionExpression);
  if (!method || !ts.isBinaryExpression(method.parent)) return false;
  const holder = method.parent.left.getText();
  return /^\w+\.[a-z_]\w*$/.test(holder) && !/^(module|exports)\./.test(holder);
}
