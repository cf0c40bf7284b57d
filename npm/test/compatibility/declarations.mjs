// What TypeScript declarations promise, as lines. A change that can break a user's code removes a
// line, and one that only adds an export, a union member or an optional field removes none.

import { SyntaxKind } from "typescript/ast";
import { API, ModuleKind, SymbolFlags } from "typescript/sync";

/** `entries` maps each name that users import to its declaration file. */
export function declaredPromises(entries) {
  const api = new API();
  try {
    const options = { module: ModuleKind.NodeNext, strict: true, types: [] };
    const program = api.createProgram(Object.values(entries), options);
    const { checker } = program.getProject();
    const reader = new Reader(checker, api.printer);
    for (const [entry, file] of Object.entries(entries)) {
      const module = checker.getSymbolAtLocation(program.getSourceFile(file));
      for (const symbol of checker.getExportsOfModule(module)) reader.addExport(entry, symbol);
    }
    return [...reader.lines];
  } finally {
    api.close();
  }
}

class Reader {
  lines = new Set();
  #seen = new Set();
  #checker;
  #printer;

  constructor(checker, printer) {
    this.#checker = checker;
    this.#printer = printer;
  }

  addExport(entry, symbol) {
    const target = this.#resolve(symbol);
    const isValue = target.flags & SymbolFlags.Value && !this.#isTypeOnly(symbol);
    this.lines.add(`${entry} exports ${isValue ? "" : "type "}${symbol.name}`);
    this.#addSymbol(target, false);
  }

  /** `isInput` says that users write values of this type, so that a new required field breaks them. */
  #addSymbol(symbol, isInput) {
    const key = `${symbol.id} ${isInput}`;
    if (this.#seen.has(key) || symbol.flags & SymbolFlags.TypeParameter) return;
    this.#seen.add(key);
    for (const handle of symbol.declarations) {
      if (/node_modules|^bundled:/.test(handle.path)) continue;
      const node = handle.resolve();
      this.#addDeclaration(symbol.name, node, isInput);
      this.#follow(node, isInput);
    }
  }

  #addDeclaration(name, node, isInput) {
    const list = (nodes = []) => Array.from(nodes, (each) => this.#print(each));
    const parameters = list(node.typeParameters).join(", ");
    const head = parameters ? `${name}<${parameters}>` : name;
    const alias = node.kind === SyntaxKind.TypeAliasDeclaration ? node.type : undefined;
    const members = node.members ?? (alias?.kind === SyntaxKind.TypeLiteral && alias.members);
    if (members) {
      for (const line of [...list(node.heritageClauses), ...list(members)]) {
        this.lines.add(`${head} { ${line} }`);
      }
      if (isInput) this.lines.add(`${head} requires only [${requiredNames(members).join(", ")}]`);
    } else if (alias) {
      const choices = alias.kind === SyntaxKind.UnionType ? alias.types : [alias];
      for (const line of list(choices)) this.lines.add(`${head} may be ${line}`);
    } else {
      this.lines.add(this.#print(node).replace(/^(export )?(declare )?/, ""));
    }
  }

  /** Adds the types that `node` names. Users write a parameter, but are given a callback's. */
  #follow(node, isInput) {
    const name = node.typeName ?? node.exprName ?? node.qualifier ?? node.expression;
    const symbol = name && this.#checker.getSymbolAtLocation(name);
    if (symbol) this.#addSymbol(this.#resolve(symbol), isInput);
    node.forEachChild((child) => {
      this.#follow(child, isInput !== (child.kind === SyntaxKind.Parameter));
    });
  }

  #resolve(symbol) {
    return symbol.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }

  #isTypeOnly(symbol) {
    const node = symbol.declarations[0].resolve();
    return symbol.flags & SymbolFlags.Alias && (node.isTypeOnly || node.parent.parent.isTypeOnly);
  }

  #print(node) {
    return this.#printer
      .printNode(node)
      .replace(/\/\*.*?\*\//gs, "")
      .replace(/\s+/g, " ")
      .replace(/;? ?$/, "")
      .trim();
  }
}

function requiredNames(members) {
  const isRequired = ({ name, postfixToken }) => name && !postfixToken;
  return Array.from(members)
    .filter(isRequired)
    .map(({ name }) => name.getText())
    .sort();
}
