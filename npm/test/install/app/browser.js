import { fit, init } from "toolshape";
import { exercise } from "./exercise.js";

async function main() {
  const early = await attempt(() => fit([]));
  const failedInit = await attempt(() => init(new Uint8Array(8)));
  await Promise.all([init(), init()]);
  return { early: early.kind, failedInit: failedInit.name, ...exercise() };
}

async function attempt(operation) {
  try {
    return await operation();
  } catch (error) {
    return error;
  }
}

globalThis.outcome = main();
