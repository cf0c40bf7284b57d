import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { check, fit, targets } from "toolshape";
import { INTEGER, nested, object, STRING, taking, tool } from "./targets/build.mjs";
import { brokenPromises, withCalls } from "./targets/promises.mjs";

const profile = (rest) => ({ version: 1, ...rest });
const ruled = (...rules) => profile({ rules: rules.map((rule) => ({ rule })) });
const schemaOf = (source, target) => fit(source, { target }).tools[0].inputSchema;
const fitted = (value, target) => schemaOf(taking(value), target).properties.value;

const MIXED = {
  ...tool(
    object(
      {
        "filter[id]": { type: ["integer", "null"], exclusiveMinimum: 0 },
        mail: { ...STRING, pattern: "^(?!-)[a-z]+$", maxLength: 9, default: "a" },
        labels: { type: "object", additionalProperties: INTEGER },
        size: { enum: [1, 2, "auto"] },
        parent: { $ref: "#" },
      },
      { required: ["size"] },
    ),
  ),
  name: "issues.find",
};

describe("a profile", () => {
  test("that extends a target has its rules, its own, and its declarations", () => {
    const rules = [{ rule: { "without-keywords": ["maximum"] }, effect: "mangled" }];
    const target = profile({ name: "gateway", extends: "openai-strict", rules });
    const source = taking({ ...INTEGER, minimum: 1, maximum: 5 });
    const found = check(source, { target }).map(({ code, grade }) => `${grade} ${code}`);
    assert.deepEqual(found, ["error closed-objects", "warning without-keywords"]);

    const toolset = fit(source, { target });
    const [{ parameters, strict }] = toolset.declarations();
    assert.deepEqual([strict, parameters.additionalProperties], [true, false]);
    assert.deepEqual(Object.keys(parameters.properties.value), ["type", "minimum", "description"]);
    assert.deepEqual(
      [5, 6].map((value) => toolset.call("t", { value }).ok),
      [true, false],
    );
  });

  test("lifts an inherited rule, or replaces it", () => {
    const source = tool(nested(12));
    const lifted = profile({ extends: "portable", lift: ["max-levels"] });
    assert.notDeepEqual(schemaOf(source, "portable"), source.inputSchema);
    assert.deepEqual(schemaOf(source, lifted), source.inputSchema);
    const target = { ...lifted, rules: [{ rule: { "max-levels": 11 } }] };
    assert.deepEqual(
      check(source, { target }).map(({ message }) => message),
      ["has 12 levels, and the target takes 11"],
    );
  });

  test("still opens when its parent no longer has what it lifts or allows", () => {
    const target = profile({ extends: "mcp", lift: ["max-levels"], allow: ["pattern"] });
    assert.deepEqual(schemaOf(MIXED, target), schemaOf(MIXED, "mcp"));
  });

  test("allows a keyword that its parent refuses, or does not list", () => {
    const value = { ...STRING, maxLength: 5, minLength: 1, "x-unit": "letters" };
    const strict = fitted(value, profile({ extends: "openai-strict", allow: ["maxLength"] }));
    assert.deepEqual([strict.maxLength, strict.minLength], [5, undefined]);
    assert.deepEqual(fitted(value, profile({ extends: "gemini", allow: ["x-unit"] })), value);
    assert.equal(fitted(value, "gemini")["x-unit"], undefined);
  });

  test("names a vendor's own keyword once it has declared it", () => {
    const [value, names] = [{ ...STRING, enumTitles: [] }, ["enumTitles"]];
    const allowing = profile({ extends: "gemini", allow: names, customKeywords: names });
    assert.deepEqual(fitted(value, allowing), value);
    const refusing = { ...ruled({ "without-keywords": names }), customKeywords: names };
    assert.deepEqual(fitted(value, profile({ extends: refusing })), STRING);
  });

  test("chooses how null is spelled, and the form of declarations", () => {
    const target = profile({ extends: "openai", nullable: "type-array", declaration: "anthropic" });
    const [declared] = fit(taking({ ...STRING, nullable: true }), { target }).declarations();
    assert.deepEqual(declared.input_schema.properties.value, { type: ["string", "null"] });
  });

  test("extends a list or another profile", () => {
    const inner = profile({ extends: ["anthropic", "gemini"] });
    assert.deepEqual(schemaOf(MIXED, profile({ extends: inner })), schemaOf(MIXED, inner.extends));
  });

  test("may be JSON text", () => {
    const target = `\uFEFF ${JSON.stringify(profile({ extends: "gemini" }))}`;
    assert.deepEqual(schemaOf(MIXED, target), schemaOf(MIXED, "gemini"));
  });

  test("as targets() gives it stands for that target", () => {
    const outcome = (target) => {
      const toolset = fit(MIXED, { target });
      return [toolset.declarations(), toolset.findings, check(MIXED, { target })];
    };
    for (const each of targets()) assert.deepEqual(outcome(each), outcome(each.name));
  });
});

test("any two targets give what both accept, or say why nothing does", () => {
  const [source, impossible] = [withCalls(MIXED), []];
  const names = targets().map(({ name }) => name);
  for (const pair of names.flatMap((first, index) =>
    names.slice(0, index).map((it) => [it, first]),
  )) {
    let toolset;
    try {
      toolset = fit(MIXED, { target: pair });
    } catch (error) {
      assert.match(error.message, /is impossible: `closed-objects` needs `additionalProperties`/);
      impossible.push(pair.join("+"));
      continue;
    }
    for (const target of pair) {
      const broken = [
        ...check(toolset.tools, { target }),
        ...brokenPromises(toolset, target, source),
      ];
      assert.deepEqual({ pair, target, broken }, { pair, target, broken: [] });
    }
  }
  const strictWith = (other) => [`openai-strict+${other}`, `anthropic-strict+${other}`];
  assert.deepEqual(impossible, ["gemini", "vertex", "bedrock", "ollama"].flatMap(strictWith));
});

describe("a bad profile is refused, and the error names", () => {
  const names = (characters, maxLength = 64) => ruled({ "tool-name": { characters, maxLength } });
  const deep = (levels) => (levels === 0 ? "mcp" : profile({ extends: deep(levels - 1) }));
  const BAD = {
    "a missing version": [{ extends: "mcp" }, /needs `"version": 1`/],
    "a version that is no number": [{ version: "1" }, /needs `"version": 1`/],
    "a newer version, before its new keys": [{ version: 2, novel: 1 }, /version 2.*upgrade/],
    "an unknown key": [profile({ extend: "mcp" }), /`extend`.*`extends`/],
    "an unknown parent": [profile({ extends: "gpt" }), /`gpt`.*openai-strict/],
    "an unknown rule": [ruled("typed", "closed"), /rules\[1\].*`closed`.*`closed-objects`/],
    "a rule without its wrapping": [
      profile({ rules: ["typed"] }),
      /rules\[0\].*\{"rule": "typed"\}/,
    ],
    "an unknown key beside a rule": [
      profile({ rules: [{ rule: "typed", why: "" }] }),
      /`why`.*`source`/,
    ],
    "an unknown key inside a rule": [
      ruled({ "max-value": { keyword: [] } }),
      /`keyword`.*`keywords`/,
    ],
    "a rule without its setting": [ruled("max-levels"), /rules\[0\].*`max-levels` needs a setting/],
    "two rules in one": [ruled({ "max-levels": 5, "max-tools": 5 }), /rules\[0\].*single key/],
    "a setting of the wrong type": [ruled({ "max-levels": -1 }), /max-levels.*-1.*whole number/],
    "an unknown effect": [profile({ rules: [{ rule: "typed", effect: "x" }] }), /`x`.*`mangled`/],
    "unknown pattern syntax": [ruled({ "patterns-without": ["x"] }), /`x`.*`lookaround`/],
    "a greatest value for no number": [
      ruled({ "max-value": { keywords: ["maxLenght"], most: 1 } }),
      /`maxLenght`/,
    ],
    ...Object.fromEntries(
      ["without-keywords", "only-keywords", "root-without", "root-only"].map((rule) => [
        `a misspelled keyword in ${rule}`,
        [ruled({ [rule]: ["maxLenght"] }), RegExp(`${rule}.*maxLenght.*customKeywords`)],
      ]),
    ),
    "a misspelled keyword to allow": [
      profile({ extends: "gemini", allow: ["anyof"] }),
      /`allow`.*`anyof`/,
    ],
    "a setting that is too large": [ruled({ "max-bytes": 2 ** 32 }), /max-bytes.*below 2\^32/],
    "an unknown rule to lift": [
      profile({ extends: "mcp", lift: ["type"] }),
      /`lift`.*`type`.*typed/,
    ],
    "lift without a parent": [profile({ lift: ["typed"] }), /`lift`.*`extends`/],
    "allow without a parent": [profile({ allow: ["const"] }), /`allow`.*`extends`/],
    "an unknown declaration": [profile({ declaration: "gpt" }), /`gpt`.*`openai`/],
    "strict where the vendor has none": [profile({ extends: "gemini", strict: true }), /`strict`/],
    "a keyword that no tool can do without": [ruled({ "without-keywords": ["items"] }), /`items`/],
    "a root that can hold nothing": [ruled({ "root-only": ["type"] }), /`properties`/],
    "names without letters": [names("0-9"), /`0-9`.*`a-z`/],
    "names without digits": [names("a-z_"), /`tool-name`.*digits/],
    "names too short to tell apart": [names("a-z0-9_", 4), /`tool-name`.*12/],
    "a limit that is too low": [ruled({ "max-levels": 1 }), /`max-levels` must be at least 4/],
    "rules that exclude each other": [
      ruled("closed-objects", { "without-keywords": ["additionalProperties"] }),
      /`closed-objects`.*`additionalProperties`/,
    ],
    "a null that the rules refuse": [
      profile({ extends: "gemini", nullable: "any-of" }),
      /`nullable`/,
    ],
    "a need for null with no spelling": [
      ruled("all-required", "no-null-type", { "without-keywords": ["nullable"] }),
      /`all-required`/,
    ],
    "an empty list": [[], /one or more/],
    "what is no target": [7, /a name, a profile/],
    "nesting without end": [deep(900), /nest/],
  };
  for (const [what, [target, message]] of Object.entries(BAD)) {
    test(what, () => {
      for (const run of [fit, check])
        assert.throws(() => run([], { target }), { kind: "invalid-option", message });
    });
  }
});

test("`toolshape targets NAME` shows the evidence, and prints a profile to edit", (context) => {
  const folder = mkdtempSync(join(tmpdir(), "toolshape-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
  const toolshape = (...args) =>
    spawnSync(process.execPath, [main, ...args], {
      input: JSON.stringify(MIXED),
      encoding: "utf8",
      cwd: folder,
    });

  const shown = JSON.parse(toolshape("targets", "vertex").stdout);
  assert.deepEqual(
    shown.rules.find(({ rule }) => rule === "bare-unions"),
    {
      rule: "bare-unions",
      effect: "refused",
      source: "https://github.com/anomalyco/opencode/issues/15795",
      confidence: "reported",
      checked: "2026-12-25",
    },
  );

  writeFileSync(join(folder, "mine.json"), JSON.stringify(shown));
  const { tools } = JSON.parse(toolshape("fit", "-", "--target", "mine.json").stdout);
  assert.deepEqual(tools, fit(MIXED, { target: "vertex" }).tools);

  writeFileSync(join(folder, "mine.json"), JSON.stringify({ ...shown, version: 2 }));
  const refused = toolshape("fit", "-", "--target", "mine.json");
  assert.deepEqual([refused.status, refused.stdout], [2, ""]);
  assert.match(refused.stderr, /version 2/);
});
