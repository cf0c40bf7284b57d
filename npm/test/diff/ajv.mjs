// Ajv as an independent judge of the examples that `diff` gives.

import assert from "node:assert/strict";
import Ajv7 from "ajv";
import Ajv2020 from "ajv/dist/2020.js";

const options = {
  strict: false,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  // Otherwise Ajv skips `contains` for an array that is shorter than its `prefixItems`.
  allErrors: true,
  code: { optimize: false },
};

export function validatorOf(schema) {
  const Ajv = /draft-0/.test(schema.$schema) ? Ajv7 : Ajv2020;
  return new Ajv(options).compile(schema);
}

/** Every break in a schema has an example, which only one of the two tools allows. */
export function assertExamples(changes, before, after) {
  for (const change of changes.filter(({ subject }) => subject !== "tool")) {
    const shown = JSON.stringify([change, before, after]).slice(0, 4000);
    assert.equal("example" in change, change.severity === "breaking", shown);
    if (change.severity !== "breaking") continue;
    const verdicts = [before, after].map((tool) =>
      validatorOf(tool[`${change.subject}Schema`])(change.example),
    );
    assert.deepEqual(verdicts, change.subject === "input" ? [true, false] : [false, true], shown);
  }
}
