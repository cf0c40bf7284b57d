// For a bundler that does not follow `new URL(..., import.meta.url)`.

import { init } from "toolshape";
import generatorsUrl from "toolshape/generators.wasm";
import openapiUrl from "toolshape/openapi.wasm";
import url from "toolshape/toolshape.wasm";
import { exercise } from "./exercise.js";

async function main() {
  const withoutOne = await init(url, undefined, openapiUrl).catch((error) => error.message);
  await init(url, generatorsUrl, openapiUrl);
  return { asksForOther: withoutOne.includes("its second argument"), ...exercise() };
}

globalThis.outcome = main();
