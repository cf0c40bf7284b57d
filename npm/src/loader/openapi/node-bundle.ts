import { gunzipSync } from "node:zlib";
import type { Source } from "../source.js";
import embedded from "./embedded.js";

export const source: Source = new WebAssembly.Module(gunzipSync(Buffer.from(embedded, "base64")));
