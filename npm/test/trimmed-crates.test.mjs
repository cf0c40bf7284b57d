// The optimised modules are built from trimmed crates, which the native tests never see. These tests go
// through what was trimmed: every keyword of the validator, and the tables of Unicode.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, fit } from "toolshape";
import { taking } from "./targets/build.mjs";
import { SHARED } from "./targets/corpus.mjs";

const SUITE = join(SHARED, "corpus/json-schema-test-suite/tests/draft2020-12");
const skip = !existsSync(SUITE) && `${SUITE} is missing`;
const EXACT = { target: "mcp", repair: false };

function takes(schema) {
  const toolset = fit(taking(schema), EXACT);
  const [{ name }] = toolset.tools;
  return (value) => toolset.call(name, { value }).ok;
}

test("the JSON Schema Test Suite keeps its verdicts", { skip }, () => {
  const files = readdirSync(SUITE).filter((file) => file.endsWith(".json"));
  const groups = files.flatMap((file) => JSON.parse(readFileSync(join(SUITE, file), "utf8")));
  let judged = 0;
  for (const { description, schema, tests } of groups) {
    // The case becomes a resource of its own, which rebases its references.
    const own =
      typeof schema === "object" ? { $id: "https://example.com/case", ...schema } : schema;
    const toolset = fit(taking(own), EXACT);
    // Remote references and custom metaschemas are left out.
    if (toolset.tools.length === 0 || String(schema.$schema).includes("localhost")) continue;
    assert.doesNotMatch(JSON.stringify(check(taking(own), EXACT)), /is not valid in/, description);
    for (const { data, valid } of tests) {
      const call = toolset.call(toolset.tools[0].name, JSON.stringify({ value: data }));
      assert.equal(call.ok, valid, `${description}: ${JSON.stringify(data)}`);
      judged++;
    }
  }
  assert.ok(judged > 1200, `only ${judged} cases were judged`);
});

// They are old and far apart, so every version of Unicode agrees on them.
const CHARACTERS = [..."\t 09AZ_az\xa0ªÀßÿıſͶΣςЖא٣कก\u2028ⅧK∑あ中가ﬀ𐐀𐐨𝟘😀𠀀\u{e0041}\u{10ffff}"];

test("classes of Unicode hold what JavaScript's do", () => {
  const properties = ["L", "Lu", "Ll", "Nd", "Nl", "Zs", "Sm", "Cn", "ASCII", "Any", "Assigned"];
  properties.push("Alphabetic", "White_Space", "Emoji", "Script=Greek", "Script=Han", "sc=Deseret");
  for (const pattern of properties.flatMap((name) => [`^\\p{${name}}$`, `^\\P{${name}}$`])) {
    const [isTaken, expected] = [takes({ type: "string", pattern }), new RegExp(pattern, "u")];
    for (const it of CHARACTERS) assert.equal(isTaken(it), expected.test(it), `${pattern}: ${it}`);
  }
});

test("letter case is folded as JavaScript folds it", () => {
  for (const letter of "kSσß𐐀") {
    const isTaken = takes({ type: "string", pattern: `(?i)^${letter}$` });
    const expected = new RegExp(`^${letter}$`, "iu");
    for (const it of [...CHARACTERS, ..."kKsSσẞ"]) {
      assert.equal(isTaken(it), expected.test(it), `${letter}: ${it}`);
    }
  }
});

test("each kind of pattern for keys is matched", () => {
  const keys = ["x-a", "a", "ab", "a b", "aa", "é", ""];
  const patterns = ["^x-", "^a$", "^(a|ab)$", "^\\S*$", "^[a-z]{2,300}$", "^(?!x)\\p{L}", "(.)\\1"];
  for (const pattern of patterns) {
    for (const others of ["additionalProperties", "unevaluatedProperties"]) {
      const isTaken = takes({
        patternProperties: { [pattern]: { type: "null" } },
        [others]: false,
      });
      for (const key of keys) {
        assert.equal(isTaken({ [key]: null }), new RegExp(pattern, "u").test(key), pattern + key);
      }
    }
  }
});
