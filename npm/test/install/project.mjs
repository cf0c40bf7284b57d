// Empty projects outside the checkout, and what the app in them must print.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";

export const checkout = resolve(import.meta.dirname, "../../..");

/** Builds made outside the checkout use its target folder, so that no dependency is built twice. */
export const CARGO_TARGET_DIR = resolve(checkout, process.env.CARGO_TARGET_DIR ?? "target");

export function emptyFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "toolshape-")));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A copy of `app/`, with nothing installed. */
export function newProject() {
  const folder = emptyFolder();
  cpSync(join(import.meta.dirname, "app"), folder, { recursive: true });
  return folder;
}

/** Runs a program that must succeed, and returns its standard output. */
export async function run(cwd, program, args, env = {}) {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 26 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch ({ message, stdout }) {
    throw new Error(`${message}\n${stdout}`);
  }
}

export function assertInstalledAlone(project) {
  const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
  assert.deepEqual(Object.keys(packages), ["", "node_modules/toolshape"]);
}

/** What `exercise` in `app/exercise.js` returns. */
export const EXERCISED = {
  labelsType: "array",
  restored: { id: 7, labels: { team: "billing" } },
  refusedAt: "$.id",
  graphql: { id: "b1" },
  openapi: "/tides?at=a%20b",
  protobuf: { title: "Emma" },
  search: [1],
  diff: { n: 6 },
  adapter: "a_b",
  output: 7,
  clients: ["a_b", "a_b"],
  trap: "internal",
  afterTrap: { id: 7, labels: { team: "billing" } },
};
