// Schemas with their operations: our own small one, and real ones from beside the checkout.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const FIXTURE = fileURLToPath(new URL("../fixtures/graphql", import.meta.url));
const CORPUS = fileURLToPath(new URL("../../../../shared/corpus/graphql", import.meta.url));

/** A reason to skip, or false. */
export const corpusIsMissing = !existsSync(CORPUS) && `${CORPUS} is missing`;

function readFolder(folder) {
  const read = (...path) => readFileSync(join(folder, ...path), "utf8");
  const files = readdirSync(join(folder, "operations")).sort();
  const operations = Object.fromEntries(files.map((file) => [file, read("operations", file)]));
  return { schema: read("schema.graphql"), operations };
}

const LINEAR = join(CORPUS, "../large/linear");
export const linearIsMissing = !existsSync(LINEAR) && `${LINEAR} is missing`;

export function readLinear() {
  const read = (file) => readFileSync(join(LINEAR, file), "utf8");
  return { schema: read("schema.graphql"), operations: read("operations.graphql") };
}

export const readFixture = () => readFolder(FIXTURE);
export const readSet = (name) => readFolder(join(CORPUS, name));
export const readCorpus = () => readdirSync(CORPUS).sort().map(readSet);
