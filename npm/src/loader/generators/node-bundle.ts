import { gunzipSync } from "node:zlib";
import embedded from "./embedded.js";
import type { Source } from "../source.js";

export const source: Source = new WebAssembly.Module(gunzipSync(Buffer.from(embedded, "base64")));
