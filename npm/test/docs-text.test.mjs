// The manual's shape, length and links.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BLOCK, checkout, GUIDES, REFERENCE, read } from "./manual/pages.mjs";

const PAGES = [...GUIDES, ...REFERENCE];
const MOST_WORDS = 15_000;
const MOST_WORDS_BEFORE_AN_EXAMPLE = 75;

/** As `wc -w` counts them. */
const words = (text) => text.match(/\S+/g)?.length ?? 0;

const anchorsOf = (page) =>
  Array.from(
    read(page)
      .replace(BLOCK, "")
      .matchAll(/^#+ (.+)/gm),
    ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
  );

function resolves(link, from) {
  const [path, anchor] = link.split("#");
  const file = path === "" ? from : join(dirname(from), path);
  return existsSync(join(checkout, file)) && (!anchor || anchorsOf(file).includes(anchor));
}

const linksOf = (page) =>
  Array.from(read(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g), ([, link]) => link);

test("the manual is within its budget of words", (context) => {
  const count = words(PAGES.map(read).join("\n"));
  context.diagnostic(`${count} words`);
  assert.ok(count <= MOST_WORDS, `${count} words, and at most ${MOST_WORDS} may be`);
});

test("each guide starts with an example", () => {
  for (const page of GUIDES) {
    const [opening] = read(page).split(/^```/m);
    assert.doesNotMatch(opening, /^## /m, page);
    assert.ok(words(opening) <= MOST_WORDS_BEFORE_AN_EXAMPLE, page);
  }
});

test("every link and anchor resolves", () => {
  const broken = [...PAGES, "CHANGELOG.md", "core/README.md"].flatMap((page) =>
    linksOf(page)
      .filter((link) => !resolves(link, page))
      .map((link) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("the README links to every page", () => {
  const linked = linksOf("README.md").map((link) => link.split("#")[0]);
  assert.deepEqual(
    PAGES.filter((page) => page !== "README.md" && !linked.includes(page)),
    [],
  );
});

test("every page that the source mentions exists", () => {
  const page = String.raw`docs/[a-z/-]+\.md(#[a-z0-9-]+)?`;
  const args = ["grep", "-oE", page, "--", ":!core/profiles", ":!*/fixtures/*"];
  const mentions = execFileSync("git", args, { cwd: checkout, encoding: "utf8" })
    .trim()
    .split("\n");
  assert.deepEqual(
    mentions.filter((it) => !resolves(it.split(":")[1], "README.md")),
    [],
  );
});

test("every Make target that the manual names exists", () => {
  const makefile = read("Makefile");
  const code = PAGES.flatMap((page) => read(page).match(/^```sh$.*?^```$|`make [^`]*`/gms) ?? []);
  const named = Array.from(code.join("\n").matchAll(/\bmake ([a-z][a-z -]*)/g), ([, it]) =>
    it.trim().split(/ +/),
  );
  assert.deepEqual(
    named.flat().filter((target) => !makefile.includes(`\n${target}:`)),
    [],
  );
});

test("no page has npm fetch toolshape from the registry, where it is not", () => {
  for (const page of [...PAGES, "CHANGELOG.md"]) {
    assert.doesNotMatch(read(page), /npx (?!--no-install )(-\S+ )*toolshape|"npx"/, page);
    assert.doesNotMatch(read(page), /npm (i|install|add) (-\S+ )*toolshape(?![-/])/, page);
  }
});
