import assert from "node:assert/strict";
import { test } from "node:test";
import { buildSchema, introspectionFromSchema } from "graphql";
import { fit, targets } from "toolshape";
import { fromGraphQL } from "toolshape/graphql";
import {
  corpusIsMissing,
  linearIsMissing,
  readFixture,
  readLinear,
  readSet,
} from "./graphql/sets.mjs";

const options = { ...readFixture(), scalars: { Grams: "integer" } };
const catalog = fromGraphQL(options);
const toolset = fit(catalog, { target: "mcp" });

test("a call becomes a request, and its arguments go only into the variables", () => {
  const after = '") { secret } #';
  assert.deepEqual(toolset.call("Beans", { after, filter: null }).request, {
    query:
      "query Beans($filter: BeanFilter, $first: Int! = 20, $after: Cursor) " +
      "{ beans(filter: $filter, first: $first, after: $after) { ...BeanCard } } " +
      "fragment BeanCard on Bean { id roast }",
    operationName: "Beans",
    variables: { after, filter: null },
  });
});

test("null and omission stay distinct on every target", () => {
  for (const { name: target } of targets()) {
    const fitted = fit(JSON.stringify(catalog), { target });
    for (const variables of [{}, { after: null }, { filter: { score: null, not: {} } }]) {
      const written = fitted.express("Beans", variables);
      const { request } = fitted.call(written.name, written.arguments);
      assert.deepEqual(request.variables, variables, target);
    }
  }
});

test("repair coerces as a GraphQL server does", () => {
  const call = toolset.call("Bean", '{"key": {"ids": 12345678901234567890}}');
  assert.deepEqual(call.request.variables, { key: { ids: ["12345678901234567890"] } });
  assert.deepEqual(
    call.repairs.map(({ code, pointer }) => `${code} ${pointer}`),
    ["repair-graphql-list /key/ids", "repair-graphql-id /key/ids/0"],
  );
  assert.equal(
    fit(catalog, { target: "mcp", repair: false }).call("Bean", { key: { id: 7 } }).ok,
    false,
  );
});

test("an ID that JavaScript may have rounded is refused", () => {
  assert.equal(toolset.call("Bean", { key: { id: 2 ** 60 } }).ok, false);
});

test("a request is written with every digit of a long integer", { skip: !JSON.rawJSON }, () => {
  for (const digits of ["9007199254740993", "-123456789012345678901234567890"]) {
    const lines = `{"lines":[{"bean":"1","weight":${digits}}]}`;
    assert.equal(JSON.stringify(toolset.call("Order", lines).request.variables), lines);
  }
});

test("text is read as a list of IDs only if it holds one", () => {
  const ids = (text) => toolset.call("Bean", { key: { ids: text } }).request.variables.key.ids;
  assert.deepEqual(ids('["a", 7]'), ["a", "7"]);
  assert.deepEqual(ids("[{}]"), ["[{}]"]);
});

test("we refuse an undeclared variable, and what a scalar's mapping rules out", () => {
  assert.equal(toolset.call("Beans", { frist: 1 }).ok, false);
  assert.equal(toolset.call("Beans", { after: { page: 2 } }).ok, false);
  assert.equal(toolset.call("Order", { lines: [{ bean: "1", weight: "a lot" }] }).ok, false);
});

test("errors make a result an error, and partial data is kept", () => {
  const partial = { data: { bean: null }, errors: [{ message: "No such lot." }] };
  const content = [{ type: "text", text: JSON.stringify(partial) }];
  const bytes = new TextEncoder().encode(JSON.stringify(partial));
  for (const reply of [partial, JSON.stringify(partial), bytes, bytes.buffer]) {
    assert.deepEqual(toolset.result("Bean", reply), {
      content,
      structuredContent: partial,
      isError: true,
    });
  }
  assert.equal(toolset.result("Bean", { data: { bean: null }, errors: [] }).isError, undefined);
});

test("a reply that is no GraphQL response is an error result", () => {
  for (const reply of [{ message: "Bad credentials" }, "<html>", null]) {
    const { isError, content } = toolset.result("Bean", reply);
    assert.ok(isError);
    assert.match(content[0].text, /not a GraphQL response/);
  }
});

test("a mirrored argument becomes a header", () => {
  const mirrored = fit(fromGraphQL({ ...options, headers: { "key.lot": "Lot" } }));
  assert.deepEqual(
    { ...mirrored.call("Bean", { key: { lot: 4 } }).headers },
    { "Mcp-Param-Lot": "4" },
  );
});

test("introspection gives the tools that SDL gives", () => {
  const data = introspectionFromSchema(buildSchema(options.schema));
  for (const schema of [
    data,
    { data },
    JSON.stringify({ data }),
    { "s.json": JSON.stringify(data) },
  ]) {
    assert.deepEqual(fromGraphQL({ ...options, schema }), catalog);
  }
});

test("a bad option or schema throws", () => {
  const throws = (change, expected) =>
    assert.throws(() => fromGraphQL({ ...options, ...change }), expected);
  throws(
    { scalars: { Grams: "int" } },
    { kind: "invalid-option", message: /`Grams`.*"int".*integer/ },
  );
  throws({ outputSchema: true }, { kind: "invalid-option", message: /outputSchemas/ });
  throws(
    { schema: { "s.graphql": "type Query {\n a: }" } },
    { kind: "invalid-input", message: /s\.graphql:2:/ },
  );
});

test("deep nesting is refused without a trap", () => {
  const nested = (depth) =>
    `query Q { beans(first: 1, filter: ${"{not:".repeat(depth)}{}${"}".repeat(depth)}) { id } }`;
  const limits = { depth: 256 };
  assert.equal(fromGraphQL({ ...options, limits, operations: nested(250) }).tools.length, 1);
  const { findings } = fromGraphQL({ ...options, limits, operations: nested(100_000) });
  assert.match(findings[0].message, /limit `depth`/);
});

test("fragments that fan out or chain past the limits cost only their operation", () => {
  for (const [length, body, remedy] of [
    [60, (next) => `...${next} ...${next}`, /limit `schemaNodes`/],
    [110, (next) => `...${next}`, /at most 100 fragments/],
    [5000, (next) => `...${next}`, /limit `depth`/],
  ]) {
    const link = (_, at) => `fragment F${at} on Query { ${body(`F${at + 1}`)} }`;
    const operations = `query Q { ...F0 } query Other { __typename }
      ${Array.from({ length }, link).join(" ")} fragment F${length} on Query { __typename }`;
    const { tools, findings } = fromGraphQL({ ...options, operations });
    assert.deepEqual([tools.length, findings[0].tool], [1, "Q"]);
    assert.match(findings[0].message, remedy);
  }
});

test("Hasura's recursive filters stay small on every target", { skip: corpusIsMissing }, () => {
  const hasura = JSON.stringify(fromGraphQL(readSet("hasura-intuition")));
  for (const { name: target } of targets()) {
    const sizes = fit(hasura, { target }).tools.map((tool) => JSON.stringify(tool).length);
    assert.equal(sizes.length, 52);
    assert.ok(Math.max(...sizes) < 80_000, `${target}: ${Math.max(...sizes)} bytes`);
  }
});

test("all of Linear's operations make a catalog that fit opens", { skip: linearIsMissing }, () => {
  assert.equal(fit(fromGraphQL(readLinear())).tools.length, 663);
});
