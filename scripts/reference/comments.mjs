// Reads doc comments out of Rust and TypeScript source.

import { readFileSync } from "node:fs";

export const at = (path) => new URL(`../../${path}`, import.meta.url);
export const read = (path) => readFileSync(at(path), "utf8");
export const code = (text) => `\`${text}\``;

/** The text of a doc comment, on one line. */
export const prose = (comment) =>
  comment
    .replace(/^\s*(\/\/\/|\/\*\*|\*(?!\/))|\*\/\s*$/gm, "")
    .replace(/\s+/g, " ")
    .trim();

export const firstSentence = (text) => /^(`[^`]*`|.)*?\.(?= |$)/.exec(text)?.[0] ?? text;

const COMMENT = String.raw`((?:^ *///.*\n)+|^ */\*\*(?:(?!\*/)[^])*\*/\n)?(?:^ *#\[.*\n)*`;

/**
 * A row for each field or union member of the declaration that begins with `start`: its name as
 * JSON spells it, and its comment. `indent` is the depth at which they stand.
 */
export function members(file, start, { except = [], indent = file.endsWith(".rs") ? 4 : 2 } = {}) {
  const body = new RegExp(String.raw`\b${start}\b.*\n((?:(?: .*)?\n)+)`).exec(read(file))?.[1];
  const name = String.raw`(?:\| "(.+?)"|(?:pub\S* )?(\w+)\??:)`;
  const found = body?.matchAll(new RegExp(`${COMMENT}^ {${indent}}${name}`, "gm"));
  const rows = Array.from(found ?? [], ([, comment, literal, field]) => [
    literal ?? field.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
    comment,
  ]);
  if (rows.length === 0) throw new Error(`${file} has no \`${start}\` with members`);
  return rows
    .filter(([name]) => !except.includes(name))
    .map(([name, comment]) => {
      if (!comment) throw new Error(`${file}: \`${name}\` needs a doc comment, for the manual`);
      return [code(name), prose(comment)];
    });
}
