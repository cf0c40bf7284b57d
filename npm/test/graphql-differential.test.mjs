// graphql-js judges the requests that we build and the responses that our output schemas describe.

import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import * as graphql from "graphql";
import { fit } from "toolshape";
import { fromGraphQL } from "toolshape/graphql";
import { Random } from "./graphql/random.mjs";
import { corpusIsMissing, readCorpus, readFixture } from "./graphql/sets.mjs";

/**
 * We refuse two kinds of call that graphql-js takes, and neither is made here: one with an
 * undeclared variable, and one that breaks a scalar's mapping. Every scalar is mapped to `any`.
 */
function* toolsOf(set) {
  const schema = graphql.buildSchema(set.schema, { assumeValid: true });
  const custom = Object.values(schema.getTypeMap()).filter(
    (type) => graphql.isScalarType(type) && !graphql.isSpecifiedScalarType(type),
  );
  const scalars = Object.fromEntries(custom.map(({ name }) => [name, "any"]));
  const catalog = fromGraphQL({ ...set, scalars, outputSchemas: true });
  const toolset = fit(catalog, { target: "mcp" });
  const declared = Object.values(set.operations)
    .join("\n")
    .match(/^(query|mutation) /gm);
  assert.equal(toolset.tools.length, declared.length);
  for (const { name, outputSchema } of catalog.tools) {
    const document = graphql.parse(catalog.backend.operations[name].query);
    const definitions = graphql.getOperationAST(document).variableDefinitions ?? [];
    const slots = definitions.map(({ variable, type, defaultValue }) => ({
      name: variable.name.value,
      type: graphql.typeFromAST(schema, type),
      isRequired: type.kind === "NonNullType" && !defaultValue,
    }));
    const nonNull = variablesInNonNullPlaces(schema, document);
    const coerce = (variables) =>
      nonNull.some((name) => variables[name] === null)
        ? undefined
        : graphql.getVariableValues(schema, definitions, variables).variableValues?.coerced;
    yield { name, schema, document, slots, coerce, toolset, outputSchema };
  }
}

/** Null for one of these passes variable coercion, and fails when the operation is executed. */
function variablesInNonNullPlaces(schema, document) {
  const typeInfo = new graphql.TypeInfo(schema);
  const names = [];
  const visitor = {
    Variable({ name }, key) {
      const isUse = key !== "variable";
      if (isUse && graphql.isNonNullType(typeInfo.getInputType())) names.push(name.value);
    },
  };
  graphql.visit(document, graphql.visitWithTypeInfo(typeInfo, visitor));
  return names;
}

function compareCalls(context, sets, rounds) {
  const random = new Random(20_250_901);
  const seen = { accepted: 0, repaired: 0, refused: 0 };
  for (const { name, slots, coerce, toolset } of sets.flatMap((set) => [...toolsOf(set)])) {
    for (let round = 0; round < rounds; round++) {
      random.mischief = random.pick([0, 0.1, 0.3]);
      const sent = random.members(slots);
      const call = toolset.call(name, sent);
      const expected = coerce(sent);
      const story = `${name} ${JSON.stringify(sent)} gave ${JSON.stringify(call.errors ?? call.arguments)}`;
      seen[call.ok ? (call.repairs.length ? "repaired" : "accepted") : "refused"]++;
      if (expected) assert.ok(call.ok, story);
      if (!call.ok) continue;
      const passedOn = coerce(call.request.variables);
      assert.ok(passedOn, story);
      if (expected) assert.deepEqual(passedOn, expected, story);
    }
  }
  context.diagnostic(JSON.stringify(seen));
  for (const [outcome, count] of Object.entries(seen))
    assert.ok(count > 100, `${count} ${outcome}`);
}

function compareResponses(sets, rounds) {
  const random = new Random(7);
  const ajv = new Ajv({ strict: false, validateSchema: false, code: { optimize: false } });
  let withData = 0;
  for (const tool of sets.flatMap((set) => [...toolsOf(set)])) {
    const { name, schema, document, slots, toolset, outputSchema } = tool;
    assert.deepEqual(graphql.validate(schema, document), [], name);
    const accepts = ajv.compile(outputSchema);
    for (let round = 0; round < rounds; round++) {
      const fieldResolver = (_parent, _args, _context, info) =>
        random.output(info.returnType, schema);
      const variableValues = random.members(slots);
      // Plain `execute` refuses a schema that declares `@defer`, as Shopify's does.
      const outcome = graphql.experimentalExecuteIncrementally({
        schema,
        document,
        variableValues,
        fieldResolver,
      });
      const response = outcome.initialResult ?? outcome;
      const { structuredContent, isError } = toolset.result(name, response);
      assert.ok(accepts(structuredContent), `${name}: ${ajv.errorsText(accepts.errors)}`);
      assert.equal(isError ?? false, "errors" in response);
      if (response.data) withData++;
    }
  }
  assert.ok(withData > 100, `${withData} responses had data`);
}

test("calls agree with variable coercion", (context) =>
  compareCalls(context, [readFixture()], 1500));

test("calls agree with variable coercion on real schemas", { skip: corpusIsMissing }, (context) =>
  compareCalls(context, readCorpus(), 12),
);

test("output schemas accept every response", () => compareResponses([readFixture()], 200));

test("output schemas accept every response on real schemas", { skip: corpusIsMissing }, () =>
  compareResponses(readCorpus(), 3),
);
