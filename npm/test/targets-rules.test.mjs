import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { check, fit, targetForClient } from "toolshape";
import { brokenPromises, withCalls } from "./targets/promises.mjs";
import { faults, OPENCODE, RULES } from "./targets/rules.mjs";

function assertMended(rule, rules, target) {
  assert.notDeepEqual(faults([rule], rule.example), [], "the example breaks the rule");
  const toolset = fit(rule.example, { target });
  const [fitted] = toolset.tools;
  assert.deepEqual(faults(rules, fitted), [], JSON.stringify(fitted));
  assert.deepEqual(check(fitted, { target }), []);
  assert.notDeepEqual(toolset.findings, []);

  const source = withCalls(rule.example);
  assert.notDeepEqual(source.calls, []);
  assert.deepEqual([...brokenPromises(toolset, target, source)], []);
}

for (const [target, { refuses, mangles }] of Object.entries(RULES)) {
  describe(`${target}: check notices and fit mends each breach`, () => {
    for (const rule of [...refuses, ...mangles]) {
      test(rule.says, () => {
        const grades = check(rule.example, { target }).map(({ grade }) => grade);
        const expected = refuses.includes(rule) ? ["error"] : ["error", "warning"];
        assert.ok(
          grades.some((grade) => expected.includes(grade)),
          `check gives [${grades}]`,
        );
        assertMended(rule, [...refuses, ...mangles], target);
      });
    }
  });
}

describe("OpenCode is given nothing that it mangles", () => {
  for (const rule of OPENCODE) {
    test(rule.says, () => assertMended(rule, OPENCODE, targetForClient("opencode")));
  }
});
