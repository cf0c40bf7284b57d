import assert from "node:assert/strict";
import { test } from "node:test";
import { check, fit } from "toolshape";
import { fields, INTEGER, list, object, range, STRING, taking, tool } from "./targets/build.mjs";
import { brokenPromises, withCalls } from "./targets/promises.mjs";
import { codexStrips } from "./targets/rules.mjs";
import { bytesOf } from "./targets/walk.mjs";

const said = (what) =>
  `The ${what} to use when the request is sent on to the service. ${"More on it follows here. ".repeat(4)}`.trim();
/** One that repeated the name would be left out under any budget. */
const titleFor = (what) => [...what].reverse().join("");
const described = (schema, what) => ({ ...schema, title: titleFor(what), description: said(what) });
const group = (what, inner) =>
  described(object({ ...fields(6, (it) => described(STRING, `${what} ${it}`)), ...inner }), what);

const LARGE = tool(
  object(
    {
      zone: described({ ...STRING, enum: range(150, (index) => `zone-${index}`) }, "zone"),
      count: described({ ...INTEGER, not: { const: 3 } }, "count"),
      address: group("address", { geo: group("place", { marks: list(group("mark")) }) }),
    },
    { required: ["count"] },
  ),
);

const STEPS = {
  extras: /titles, examples/,
  sentences: /last sentences/,
  "nested words": /descriptions below the arguments/,
  levels: /below level/,
  enums: /enums of more than/,
  words: /descriptions of the arguments/,
  fields: /among the arguments/,
  hints: /constraints and shapes/,
};

function shrink(source, maxBytes, target = "portable") {
  const toolset = fit(source, { target, maxBytes });
  const messages = (code) =>
    toolset.findings.filter((it) => it.code === code).map((it) => it.message);
  const steps = messages("shrunk").map(
    (it) => Object.keys(STEPS).find((step) => STEPS[step].test(it)) ?? it,
  );
  const schema = toolset.tools[0].inputSchema;
  return { toolset, schema, steps, bytes: bytesOf(schema), unmet: messages("over-budget") };
}

const whole = shrink(LARGE, undefined);

test("a schema within the budget is left alone", () => {
  const { schema, steps } = shrink(LARGE, whole.bytes);
  assert.deepEqual([schema, steps], [whole.schema, []]);
  assert.deepEqual(shrink(LARGE, whole.bytes - 1).steps, ["extras"]);
});

test("as the budget falls, the steps come in the stated order, and the promises hold", () => {
  const [source, taken] = [withCalls(LARGE), new Set()];
  for (let most = whole.bytes - 1; most > 170; most = Math.floor(most * 0.93)) {
    const { toolset, steps, bytes, unmet } = shrink(LARGE, most);
    assert.deepEqual([bytes <= most, unmet], [true, []], `${bytes} of ${most}`);
    assert.deepEqual([...check(toolset.tools), ...brokenPromises(toolset, "portable", source)], []);
    assert.equal(toolset.call("t", { count: 3 }).ok, false);
    assert.equal(toolset.call("t", { count: 1, zone: "none" }).ok, false);
    for (const step of steps) taken.add(step);
  }
  assert.deepEqual([...taken], Object.keys(STEPS));
});

for (const target of ["mcp", "openai-strict", "gemini", "codex"]) {
  test(`under ${target}, references are cut to meet it`, () => {
    const step = (index) =>
      object({ ...fields(8), next: { $ref: `#/$defs/p${(index + 1) % 30}` } });
    const source = taking({ $ref: "#/$defs/p0" }, { $defs: fields(30, step) });
    const { toolset, bytes, steps } = shrink(source, 1500, target);
    assert.ok(bytes <= 1500 && bytes > 500 && steps.length > 0, `${bytes} bytes after ${steps}`);
    assert.deepEqual(check(toolset.tools, { target, maxBytes: 1500 }), []);
    assert.deepEqual([...brokenPromises(toolset, target, withCalls(source))], []);
  });
}

test("the longest descriptions are cut first, at a sentence, and no more than is needed", () => {
  const story = "One thing more. ".repeat(100).trim();
  const source = tool(
    object({ long: { ...STRING, description: story }, short: described(STRING, "name") }),
  );
  const { schema, bytes, steps } = shrink(source, 1200);
  assert.equal(schema.properties.short.description, said("name"));
  assert.match(schema.properties.long.description, /^(One thing more\. )+One thing more\.$/);
  assert.ok(bytes > 1100 && steps.includes("sentences"));
});

test("a step that a later one makes needless is taken back", () => {
  const zones = { ...STRING, enum: range(900, (index) => `zone-${index}`) };
  const { schema, steps } = shrink(tool(object({ zones, address: group("address") })), 3000);
  assert.deepEqual([steps, schema.properties.address], [["enums"], group("address")]);
});

test("a sentence ends where a reader would end it", () => {
  const tail = "x".repeat(200);
  const CUTS = {
    "Use e.g. a name.": ` ${tail}`,
    "Steps:\n1. Open it.": `\n2. Then ${tail}`,
    "A heading": `\n\n${tail}`,
    "Modes:\n- fast": `\n- ${tail}`,
    "Version 1.2 or later.": ` ${tail}`,
    "查询订单。": tail,
  };
  for (const [first, rest] of Object.entries(CUTS)) {
    const { schema } = shrink(taking({ ...STRING, description: first + rest }), 200);
    assert.equal(schema.properties.value.description, first);
  }
});

test("one long sentence is cut at a word, or else between characters", () => {
  const cut = (description) =>
    shrink(taking({ ...STRING, description }), 200).schema.properties.value.description;
  assert.match(cut("word ".repeat(99)), /^(word )+word…$/);
  assert.match(cut("🧾".repeat(99)), /^🧾{15,}…$/u);
});

test("a budget that cannot be met has a finding, and the tool still works", () => {
  const { toolset, schema, bytes, unmet } = shrink(LARGE, 20);
  assert.deepEqual(unmet, [
    `has ${bytes} bytes at its smallest, more than 20; split the tool or raise \`maxBytes\``,
  ]);
  assert.deepEqual(Object.keys(schema.properties), ["zone", "count", "address"]);
  assert.deepEqual([...brokenPromises(toolset, "portable", withCalls(LARGE))], []);

  const bare = shrink(tool(object(fields(9))), 20);
  assert.deepEqual([bare.steps, bare.unmet.length], [[], 1]);
});

test("codex has a budget of 5,000 bytes, which the option replaces", () => {
  const under = (maxBytes) => shrink(LARGE, maxBytes, "codex");
  assert.ok(under(undefined).bytes <= 5000 && under(undefined).steps.length > 0);
  assert.deepEqual([under(9000).steps, under(0).steps], [[], []]);

  const isOver = (maxBytes) =>
    check(LARGE, { target: "codex", maxBytes }).some((it) => it.code === "max-bytes");
  assert.deepEqual([undefined, 9000, 0, 100].map(isOver), [true, false, false, true]);
});

test("it allows for the `properties` that Codex adds to maps before it counts", () => {
  const map = {
    type: "object",
    additionalProperties: STRING,
    description: "Some labels. ".repeat(5),
  };
  const source = tool(object(fields(31, () => map)));
  assert.ok(bytesOf(source.inputSchema) <= 5000 && codexStrips(source));
  assert.equal(codexStrips(fit(source, { target: "codex" }).tools[0]), false);
});

test("a budget that is no whole number is refused", () => {
  for (const maxBytes of [-1, 1.5, "5000"]) {
    assert.throws(() => fit(LARGE, { maxBytes }), {
      kind: "invalid-option",
      message: /`maxBytes`/,
    });
  }
});
