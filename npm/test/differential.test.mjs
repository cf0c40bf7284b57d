import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { fit } from "toolshape";
import { damage, randomObject, SECRET, SPELLINGS, seeded, spell, validValue } from "./generate.mjs";

const REFUSALS = Number(process.env.DIFFERENTIAL_CALLS ?? 2000);
const SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const CALLS_PER_SCHEMA = 50;

test("a faulty call has Ajv's verdict, and one report however null is spelled", (context) => {
  const random = seeded(SEED);
  const counts = { refused: 0, accepted: 0, schemas: 0 };
  while (counts.refused < REFUSALS) {
    const root = randomObject(random);
    const tools = Object.values(SPELLINGS).map((orNull, index) => ({
      name: `spelling_${index}`,
      inputSchema: spell(root, orNull, random),
    }));
    const { call } = fit(tools, { target: "mcp", repair: false });
    const ajv = new Ajv({ strict: false, meta: false, validateSchema: false });
    const isValid = ajv.compile(tools[0].inputSchema);
    counts.schemas++;

    for (let round = 0; round < CALLS_PER_SCHEMA; round++) {
      const args = validValue(root, random);
      for (let faults = 1 + random.below(4); faults > 0; faults--) damage(args, random);
      const [first, ...others] = tools.map(({ name }) => report(call(name, args)));
      const about = (tool) => `${JSON.stringify(args)} against ${JSON.stringify(tool.inputSchema)}`;

      assert.equal(first.ok, isValid(args), about(tools[0]));
      assert.ok(!JSON.stringify(first).includes(SECRET), about(tools[0]));
      for (const [index, other] of others.entries()) {
        const call = about(tools[index + 1]);
        assert.deepEqual({ call, ...other }, { call, ...first });
      }
      counts[first.ok ? "accepted" : "refused"]++;
    }
  }
  assert.ok(counts.accepted > 0);
  context.diagnostic(JSON.stringify(counts));
});

function report({ ok, errors, result }) {
  return { ok, errors, result };
}
