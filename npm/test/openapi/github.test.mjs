import assert from "node:assert/strict";
import { test } from "node:test";
import { check, fit } from "toolshape";
import { fromOpenAPI } from "toolshape/openapi";
import { seeded } from "../generate.mjs";
import { sample } from "../targets/samples.mjs";
import { operationsOf, readGitHub, githubIsMissing as skip } from "./github.mjs";
import { SwaggerClient, SwaggerParser } from "./peers/index.mjs";

const TARGETS = ["mcp", "portable", "openai-strict", "anthropic", "anthropic-strict", "gemini"];

const text = skip ? "" : readGitHub();
const catalog = skip ? undefined : fromOpenAPI({ document: text });
const errors = (findings) => findings.filter(({ grade }) => grade === "error");

test("every operation of GitHub's is a tool", { skip }, () => {
  assert.deepEqual(errors(catalog.findings), []);
  assert.equal(catalog.tools.length, operationsOf(JSON.parse(text)).length);
});

for (const target of TARGETS) {
  test(`each is legal under ${target}`, { skip }, () => {
    const { tools } = fit(catalog, { target });
    assert.equal(tools.length, catalog.tools.length);
    // Some targets also limit how many tools one request has.
    const faults = errors(check(tools, { target })).filter(({ code }) => code !== "max-tools");
    assert.deepEqual(faults, []);
  });
}

test("their requests are swagger-client's", { skip }, async (context) => {
  const spec = await SwaggerParser.dereference(JSON.parse(text), { resolve: { external: false } });
  const toolset = fit(catalog, { target: "mcp", repair: false });
  const random = seeded(1);
  const compared = new Set();
  for (const [index, { operation }] of operationsOf(spec).entries()) {
    const { name, inputSchema } = catalog.tools[index];
    for (const fullness of [1, 0.5, 0.5, 0]) {
      const args = sample(inputSchema, random, fullness);
      const { request } = toolset.call(toolset.tools[index].name, args);
      if (request === undefined) continue;
      const theirs = SwaggerClient.buildRequest({
        spec,
        ...split(operation, catalog.tools[index], args),
      });
      const [ours, url] = [new URL(request.path, "https://a.example"), new URL(theirs.url)];
      const body = request.headers["content-type"]?.includes("json") ? JSON.parse : String;
      assert.deepEqual(
        [request.method, ours.pathname, [...ours.searchParams], request.body && body(request.body)],
        [theirs.method, url.pathname, [...url.searchParams], bodyOf(theirs, request)],
        `${name} ${JSON.stringify(args)}`,
      );
      compared.add(name);
    }
  }
  context.diagnostic(`${compared.size} of ${catalog.tools.length} operations were compared`);
  assert.ok(compared.size > 0.95 * catalog.tools.length);
});

/** Flat arguments as swagger-client takes them, by the rules in docs/openapi.md. */
function split({ operationId, parameters = [], requestBody }, { name, inputSchema }, args) {
  const [fields, given] = [{ ...args }, {}];
  for (const { name, in: place } of parameters) {
    const apart = `${name}_${place}`;

    const argument = apart in inputSchema.properties ? apart : name;
    const value = fields[argument];
    // RFC 6570 calls these undefined, and leaves them out.
    if (value !== null && !(Array.isArray(value) && value.length === 0)) {
      given[`${place}.${name}`] = value;
    }
    delete fields[argument];
  }
  const { argument } = catalog.backend.operations[name].body ?? {};
  const hasFields = requestBody?.required || Object.keys(fields).length > 0;
  const body = argument ? fields[argument] : hasFields ? fields : undefined;
  return { operationId, parameters: given, requestBody: body };
}

/** It leaves the encoding of JSON to its sender, and drops a body that is null or empty text. */
const bodyOf = (theirs, ours) => theirs.body ?? { null: null, "": "" }[ours.body];
