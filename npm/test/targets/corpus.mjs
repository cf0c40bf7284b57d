// The tools of real MCP servers, from beside the checkout.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const SHARED = fileURLToPath(new URL("../../../../shared", import.meta.url));
const TOOLS = join(SHARED, "corpus", "tools");

/** A reason to skip, or false. */
export const corpusIsMissing = !existsSync(TOOLS) && `${TOOLS} is missing`;

export const readServers = () =>
  readdirSync(TOOLS)
    .sort()
    .map((file) => ({ file, tools: JSON.parse(readFileSync(join(TOOLS, file), "utf8")).tools }));
