// What `make decoders` and `make eval` share: options, the cache, and their tables in the manual.

import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { InvalidArgumentError } from "commander";
import { ToolshapeError } from "toolshape";

const USER_CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "toolshape");
export const CACHE = join(process.env.TOOLSHAPE_CACHE || USER_CACHE, "evidence");
const PAGE = new URL("../docs/performance.md", import.meta.url);

/** A failure whose message is all that the user needs. */
export class UsageError extends Error {}

export function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export async function run(command, action) {
  try {
    await action(command.parse().opts());
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof ToolshapeError)) throw error;
    console.error(error.message);
    process.exit(2);
  }
}

export const number = (value) => value.toLocaleString("en-US");
export const count = (items, test) => items.filter(test).length;

export { table } from "../scripts/manual.mjs";

/** A table's cell for one figure, as the tools are written and once they are fitted. */
export const change = (written, fitted) => `${number(written)} → ${number(fitted)}`;

/** Replaces the part of docs/performance.md that `make NAME` writes. */
export function publish(name, text) {
  const part = new RegExp(`(<!-- make ${name} -->\n).*?(<!-- end -->)`, "s");
  const page = readFileSync(PAGE, "utf8");
  if (!part.test(page))
    throw new UsageError(`docs/performance.md has no <!-- make ${name} --> part.`);
  writeFileSync(
    PAGE,
    page.replace(part, (_, start, end) => `${start}\n${text}\n\n${end}`),
  );
}
