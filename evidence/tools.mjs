// The tools that a run is about.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { fit } from "toolshape";
import { SHARED } from "../npm/test/targets/corpus.mjs";
import { UsageError } from "./command.mjs";

export const CORPUS = join(SHARED, "corpus", "tools");

/** One value for each format that some decoder enforces. */
export const FORMATS = {
  date: "2026-03-14",
  time: "09:30:00Z",
  "date-time": "2026-03-14T09:30:00Z",
  duration: "P3D",
  email: "ada@example.com",
  hostname: "example.com",
  ipv4: "192.0.2.7",
  ipv6: "2001:db8::7",
  uuid: "3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b",
  uri: "https://example.com/docs",
  url: "https://example.com/docs",
  "uri-reference": "/docs",
  "uri-template": "/docs/{id}",
  "json-pointer": "/a/0",
  "relative-json-pointer": "1/a",
};

export const digest = (...parts) =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** A seeded order in which a tool's place does not depend on which others there are. */
export const shuffled = (sources, seed) =>
  sources
    .map((source) => [digest(seed, source.id), source])
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, source]) => source);

/** What `make` gives for a source. Ajv and the sampler cannot read every schema that toolshape mends. */
export function madeFrom(source, make) {
  try {
    return make(source);
  } catch (error) {
    console.error(`No calls are made up for ${source.id}: ${error.message}`);
    return [];
  }
}

/** Each usable tool of a saved `tools/list` result, or of a folder of them, as `{id, server, tool}`. */
export function readTools(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${path} is missing. Give --tools a saved tools/list result.`);
  const isJson = (name) => /\.json$/i.test(name);
  const inFolder = () => readdirSync(path).filter(isJson).sort();
  const files = stats.isDirectory() ? inFolder().map((name) => join(path, name)) : [path];
  const sources = files.flatMap(readServer);
  if (sources.length === 0) throw new UsageError(`${path} has no usable tool.`);
  return sources;
}

function readServer(file) {
  const server = basename(file).replace(/\.json$/i, "");
  let tools;
  try {
    const saved = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    tools = saved.result?.tools ?? saved.tools ?? saved;
  } catch (error) {
    throw new UsageError(`${file} cannot be read as JSON: ${error.message}`);
  }
  if (!Array.isArray(tools) || !tools.every((tool) => tool?.name && tool.inputSchema)) {
    throw new UsageError(`${file} must list MCP tools, each with a name and an inputSchema.`);
  }
  const errors = fit(tools, { target: "mcp" }).findings.filter(({ grade }) => grade === "error");
  return tools
    .filter(({ name }) => !errors.some(({ tool }) => tool === name))
    .map((tool) => ({ id: `${server}/${tool.name}`, server, tool }));
}
