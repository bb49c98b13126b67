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

/** @type {(project: Project, declaration: Token & { name: string }) => object} */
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
      if (!word || (startsParameterTag(word) && !isParameter)) continue;
      family.add(word);
      if (leadsFurther(word)) follow(word);
    }
    // The service overlooks some members of a CommonJS class, whose symbols the checker has copied.
    for (const word of words.filter((it) => isName(it) && ts.isPropertyAccessExpression(it.node.parent))) {
      if (!family.has(word) && isInFamily(checker.getSymbolAtLocation(word.node))) {
        if (!ruleFor(word, checker, isInFamily)) family.add(word);
      }
    }
    for (const word of words.filter((it) => isName(it) && ts.isBindingElement(it.node.parent))) {
      const alias = aliasAt(word, checker);
      if (alias && isInFamily(checker.getImmediateAliasedSymbol(alias))) follow(word);
    }
    for (const group of convertedTogether(project, declaration.name)) {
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
    const rule = !family.has(word) && ruleFor(word, checker, isInFamily);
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
  const original = originalAt(word, checker);
  return original && isInFamily(original) ? "an alias of the same name, which may keep it" : undefined;
}
