import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { FIXTURE } from "./graphql/sets.mjs";
import { closedUrl } from "./mcp/support.mjs";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "toolshape-"));
cpSync(FIXTURE, cwd, { recursive: true });
after(() => rmSync(cwd, { recursive: true }));

function toolshape(line, { input, mappings = "" } = {}) {
  const env = { ...process.env, MCP_SCALAR_MAPPINGS: mappings };
  return spawnSync(process.execPath, [MAIN, ...line.split(" ")], {
    cwd,
    env,
    input,
    encoding: "utf8",
    maxBuffer: 1 << 27,
  });
}

const graphql = (line, more) => toolshape(`graphql --schema schema.graphql ${line}`, more);
const names = ({ stdout }) => JSON.parse(stdout).tools.map(({ name }) => name);

test("it prints a catalog that fit reads, and warns once of defaulted scalars", () => {
  const made = graphql(". operations/order.graphql");
  assert.equal(made.status, 0);
  assert.match(
    made.stderr,
    /^warning\[scalars-defaulted\].* Cursor, Grams\..*\n3 tools made: 1 warning\n$/,
  );
  assert.deepEqual(names(toolshape("fit -", { input: made.stdout })), ["Beans", "Bean", "Order"]);
});

test("flags reach the options", () => {
  const made = graphql(
    "operations --naming cosmo-unprefixed --exclude-mutations --output-schemas --non-null-input-objects --mirror first=First",
  );
  assert.deepEqual(names(made), ["beans", "bean"]);
  const [{ inputSchema, outputSchema }] = JSON.parse(made.stdout).tools;
  assert.equal(inputSchema.properties.first["x-mcp-header"], "First");
  assert.equal(inputSchema.properties.filter.$ref, "#/$defs/BeanFilter");
  assert.ok(outputSchema.properties.data);
  assert.match(graphql("operations --limit inputBytes=9").stderr, /limit `inputBytes`/);
});

test("a flag overrides the file, which overrides the environment", () => {
  writeFileSync(join(cwd, "scalars.json"), '\ufeff{"Grams": {"type": "number", "minimum": 0}}\r\n');
  const weight = (flags) => {
    const { stdout } = graphql(`operations${flags}`, { mappings: "Cursor:string, Grams:boolean," });
    return JSON.parse(stdout).tools[2].inputSchema.properties.lines.items.properties.weight;
  };
  assert.deepEqual(weight(""), { type: "boolean" });
  assert.deepEqual(weight(" --scalars scalars.json"), { type: "number", minimum: 0 });
  assert.deepEqual(weight(" --scalar Grams:integer --scalars scalars.json"), { type: "integer" });
});

test("every mapping is checked first, even one that is overridden", () => {
  writeFileSync(join(cwd, "bad.json"), '{"Grams": "int"}');
  for (const [origin, flags, mappings] of [
    ["MCP_SCALAR_MAPPINGS", "", "Grams:int"],
    ["bad.json", " --scalars bad.json"],
    ["--scalar", " --scalar Grams:int"],
  ]) {
    const { status, stderr } = graphql(`missing.graphql${flags} --scalar Grams:integer`, {
      mappings,
    });
    assert.equal(status, 2);
    assert.match(
      stderr,
      new RegExp(`^error: ${origin}: the scalar \`Grams\`.*"int".*string, integer`),
    );
  }
  assert.match(graphql("operations --scalar Grams").stderr, /write `Grams` as Name:type/);
});

test("an invalid operation fails the command, and the others are still printed", () => {
  const made = graphql("operations -", { input: "\nquery Bad { nope }" });
  assert.equal(made.status, 1);
  assert.match(made.stderr, /error\[operation-invalid\] Bad: -:2:13: /);
  assert.equal(names(made).length, 3);
});

test("files saved on Windows give the same catalog", () => {
  cpSync(join(cwd, "operations"), join(cwd, ".windows"), { recursive: true });
  const text = readFileSync(join(cwd, ".windows/order.graphql"), "utf8");
  rmSync(join(cwd, ".windows/order.graphql"));
  writeFileSync(join(cwd, ".windows/order.GraphQL"), `\ufeff${text.replaceAll("\n", "\r\n")}`);
  assert.deepEqual(
    JSON.parse(graphql(".windows").stdout),
    JSON.parse(graphql("operations").stdout),
  );
});

test("it fails when it makes no tool", () => {
  const { status, stderr } = graphql("- --exclude-mutations", {
    input: "mutation M { __typename }",
  });
  assert.equal(status, 1);
  assert.match(stderr, /the catalog has no tool/);
});

test("it writes only a catalog that fit reads under the same limit", () => {
  writeFileSync(join(cwd, "tiny.graphql"), "type Query { a(n: Int): Int }");
  const input = "query A($n: Int) { a(n: $n) }";
  const tiny = (limit) =>
    toolshape(`graphql --schema tiny.graphql - --limit inputBytes=${limit}`, { input });
  const bytes = JSON.stringify(JSON.parse(tiny(1_000_000).stdout)).length + 1;
  const { status, stdout } = tiny(bytes);
  assert.equal(status, 0);
  assert.deepEqual(names(toolshape(`fit - --limit inputBytes=${bytes}`, { input: stdout })), ["A"]);
  const refused = tiny(bytes - 1);
  assert.deepEqual([refused.status, refused.stdout], [2, ""]);
  assert.match(refused.stderr, /was not written.*inputBytes/);
});

const LINEAR = fileURLToPath(new URL("../../../shared/corpus/large/linear", import.meta.url));
const skip = !existsSync(LINEAR) && "../shared is absent";

test("fit and serve read the catalog of Linear's API", { skip }, async () => {
  cpSync(LINEAR, join(cwd, ".linear"), { recursive: true });
  const made = toolshape("graphql --schema .linear/schema.graphql .linear/operations.graphql");
  assert.equal(made.status, 0, made.stderr);
  writeFileSync(join(cwd, "linear.json"), made.stdout);
  const { length } = names(made);
  assert.ok(length > 100);
  assert.equal(names(toolshape("fit linear.json")).length, length);
  const served = toolshape(`serve linear.json --endpoint ${await closedUrl()}`, { input: "" });
  assert.match(served.stderr, new RegExp(`serving ${length} tools`));
});
