// Runs the JavaScript examples of a page.

import assert from "node:assert/strict";
import { blocksOf } from "./pages.mjs";

/**
 * Imports the `js` blocks of a page as one module. A line `expression; // => value` asserts that
 * the two are equal.
 */
export function importExamples(page, resolve = (specifier) => import.meta.resolve(specifier)) {
  const code = blocksOf(page)
    .filter(({ language }) => language === "js")
    .map(({ code }) => code)
    .join("\n")
    .replace(/^(.+);\s+\/\/ => (.+)$/gm, "assert.deepEqual($1, $2);")
    .replace(/ from "(.+)";$/gm, (_, specifier) => ` from "${resolve(specifier)}";`);
  assert.match(code, /assert\.deepEqual/);
  assert.doesNotMatch(code, /\/\/ =>/, "put each claim on the line of its expression");
  const module = `import assert from "node:assert/strict";\n${code}`;
  return import(`data:text/javascript;base64,${Buffer.from(module).toString("base64")}`);
}
