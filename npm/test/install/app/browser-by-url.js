// For a bundler that does not follow `new URL(..., import.meta.url)`.

import { init } from "toolshape";
import url from "toolshape/toolshape.wasm";
import { exercise } from "./exercise.js";

globalThis.outcome = init(url).then(exercise);
