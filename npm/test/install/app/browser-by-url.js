// For a bundler that does not follow `new URL(..., import.meta.url)`.

import { init } from "toolshape";
import generatorsUrl from "toolshape/generators.wasm";
import url from "toolshape/toolshape.wasm";
import { exercise } from "./exercise.js";

async function main() {
  const withOneAddress = await init(url).catch((error) => error.message);
  await init(url, generatorsUrl);
  return { asksForOther: withOneAddress.includes("its second argument"), ...exercise() };
}

globalThis.outcome = main();
