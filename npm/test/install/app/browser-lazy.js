// An app that imports the generators only when it needs them.

import { fit, init } from "toolshape";

const modules = () =>
  performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".wasm")).length;

async function main() {
  await init();
  fit([]);
  const { books } = await import("./exercise.js");
  const modulesAtFirst = modules();
  const early = await Promise.try(books).catch((error) => error.message);
  await init();
  return { modulesAtFirst, early, tool: books().tools[0].name };
}

globalThis.outcome = main();
