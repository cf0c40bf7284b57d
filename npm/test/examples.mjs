// Runs the examples in the manual.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/**
 * Imports the `js` blocks of a page as one module. A line `expression; // => value` asserts that
 * the two are equal.
 */
export function importExamples(page, resolve = (specifier) => import.meta.resolve(specifier)) {
  const markdown = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const code = Array.from(markdown.matchAll(/^```js\n(.*?)^```/gms), ([, block]) => block)
    .join("\n")
    .replace(/^(.+);\s+\/\/ => (.+)$/gm, "assert.deepEqual($1, $2);")
    .replace(/ from "(.+)";$/gm, (_, specifier) => ` from "${resolve(specifier)}";`);
  assert.match(code, /assert\.deepEqual/);
  const module = `import assert from "node:assert/strict";\n${code}`;
  return import(`data:text/javascript;base64,${Buffer.from(module).toString("base64")}`);
}
