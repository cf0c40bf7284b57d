// For a bundler that does not follow `new URL(..., import.meta.url)`.

import { init } from "toolshape";
import generatorsUrl from "toolshape/generators.wasm";
import openapiUrl from "toolshape/openapi.wasm";
import url from "toolshape/toolshape.wasm";
import { exercise } from "./exercise.js";

async function main() {
  const withoutOne = await init(url, undefined, openapiUrl).catch((error) => error.message);
  await init(url, generatorsUrl, openapiUrl);
  const asksForOther = /graphql.*protobuf.*search.*diff.*its second argument/s.test(withoutOne);
  return { asksForOther, ...exercise() };
}

globalThis.outcome = main();
