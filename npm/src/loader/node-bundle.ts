// Bundlers set the `module` condition, and Node does not. A bundle leaves the package's folder
// behind, so it carries the module inside it.

import { gunzipSync } from "node:zlib";
import embedded from "./embedded.js";
import type { Source } from "./source.js";

export const source: Source = new WebAssembly.Module(gunzipSync(Buffer.from(embedded, "base64")));
