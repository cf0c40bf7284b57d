// `diff` against Ajv, on random edits of schemas. `DIFF_EDITS` and `DIFF_SEED` try others.

import assert from "node:assert/strict";
import { test } from "node:test";
import { diff } from "toolshape/diff";
import { assertExamples, validatorOf } from "./diff/ajv.mjs";
import { generator } from "./diff/random.mjs";
import { seeded } from "./generate.mjs";
import { corpusIsMissing, readServers } from "./targets/corpus.mjs";
import { sample } from "./targets/samples.mjs";

const EDITS = Number(process.env.DIFF_EDITS ?? 250);
const SEED = Number(process.env.DIFF_SEED ?? 1);

/** If one of `calls` shows a break, this gives the gravest severity, which must not be `safe`. */
function severityOfBreak(before, after, calls) {
  const tools = [before, after].map((inputSchema) => ({ name: "t", inputSchema }));
  const changes = diff(...tools);
  // Nobody is taken to have sent a property before it was added.
  const added = changes.filter(({ code }) => code === "property-added");
  const keys = added.map(({ path }) => `"${path.split(".").at(-1)}":`);
  const wasSent = (call) => !keys.some((key) => JSON.stringify(call).includes(key));
  const [took, takes] = [before, after].map(validatorOf);
  let refused;
  try {
    assertExamples(changes, ...tools);
    refused = calls.find((call) => took(call) && !takes(call) && wasSent(call));
  } catch (error) {
    // Ajv's own code throws on a few schemas that have `patternProperties` beside a union.
    if (!/^Cannot set properties of undefined/.test(error.message)) throw error;
  }
  if (refused === undefined) return [];
  const { severity = "safe" } = changes[0] ?? {};
  assert.notEqual(severity, "safe", JSON.stringify({ before, after, refused }));
  return [severity];
}

/** `next` gives a schema, an edited copy, and calls to try on both. */
function assertBreaksAreFound(context, next) {
  const severities = Array.from({ length: EDITS }, next).flatMap(([one, other, calls]) => [
    ...severityOfBreak(one, other, calls),
    ...severityOfBreak(other, one, calls),
  ]);
  const shown = severities.filter((it) => it === "breaking").length;
  const counts = `${shown} of ${severities.length} breaks have an example`;
  context.diagnostic(counts);
  assert.ok(severities.length > EDITS / 10 && shown > 0.85 * severities.length, counts);
}

test("no edit of a random schema is safe if it refuses a call", (context) => {
  const { root, mutated, value } = generator(seeded(SEED));
  const calls = Array.from({ length: 3000 }, () => ({ v: value() }));
  assertBreaksAreFound(context, () => {
    const schema = root();
    return [schema, mutated(schema), calls];
  });
});

test("no edit of a real schema is safe if it refuses a call", {
  skip: corpusIsMissing,
}, (context) => {
  const random = seeded(SEED);
  const { mutated } = generator(random);
  const tools = readServers().flatMap(({ tools }) => tools);
  const next = () => {
    const { $schema, ...real } = random.among(tools).inputSchema ?? {};
    const schema = { ...real, $defs: { ...real.$defs, shared: { type: "object" } } };
    const pair = [schema, mutated(schema)];
    try {
      pair.forEach(validatorOf);
      const callsOf = (it) => Array.from({ length: 30 }, () => sample(it, random, 0.6));
      return [...pair, pair.flatMap(callsOf)];
    } catch {
      // Ajv refuses some real schemas.
      return next();
    }
  };
  assertBreaksAreFound(context, next);
});
