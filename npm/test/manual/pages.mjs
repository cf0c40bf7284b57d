// The pages of the manual, and their code blocks.

import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

export const checkout = resolve(import.meta.dirname, "../../..");
export const read = (path) => readFileSync(join(checkout, path), "utf8");

const pagesIn = (folder) =>
  readdirSync(join(checkout, folder))
    .filter((file) => file.endsWith(".md"))
    .map((file) => `${folder}/${file}`);

export const GUIDES = ["README.md", ...pagesIn("docs")];
export const REFERENCE = pagesIn("docs/reference");

export const BLOCK = /^```(\w*).*\n([\s\S]*?)^```$/gm;

/** A `text` block right after another is that block's output. */
export function blocksOf(page) {
  const blocks = [];
  for (const [, language, code] of read(page).matchAll(BLOCK)) {
    if (language === "text" && blocks.length > 0) blocks.at(-1).output = code;
    else blocks.push({ language, code });
  }
  return blocks;
}
