import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { check, fit, init, ToolshapeError, targetForClient, targets } from "toolshape";

const require = createRequire(import.meta.url);
const { tools } = require("../../examples/tracker.json");
const toolWith = (properties, rest) => ({
  name: "tool",
  inputSchema: { type: "object", properties, ...rest },
});
const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);

test("every form of input gives the same tools", () => {
  const reply = { jsonrpc: "2.0", id: 1, result: { tools } };
  for (const input of [{ tools }, reply, JSON.stringify(reply), `\ufeff${JSON.stringify(tools)}`]) {
    assert.deepEqual(fit(input).tools, fit(tools).tools);
  }
  assert.deepEqual(fit(tools[0]).tools, fit(tools).tools.slice(0, 1));
});

test("a list of tools comes through whole, whatever its characters and gaps", () => {
  for (const length of [0, 10, 200_000]) {
    const wordy = ["é", "請", "🧾"].map((it, index) => ({
      name: `tool_${index}`,
      description: it.repeat(length),
      inputSchema: { type: "object" },
    }));
    assert.deepEqual(fit(wordy, { target: "mcp" }).tools, wordy);
  }
  assert.deepEqual(fit([]).tools, []);
  assert.deepEqual(fit([undefined, ...tools]).findings, fit({ tools: [null, ...tools] }).findings);
});

test("a call comes back as the source expects it, on every target", () => {
  const args = { id: 7, priority: 1, assignee: null, fields: { équipe: "請求 🧾" } };
  for (const { name: target } of targets()) {
    const { express, call } = fit(tools, { target });
    const sent = express("tickets.update", args);
    for (const form of [sent.arguments, JSON.stringify(sent.arguments)]) {
      const { argumentsJson, ...rest } = call(sent.name, form);
      const expected = { name: "tickets.update", arguments: args, headers: {}, repairs: [] };
      assert.deepEqual(rest, { ok: true, ...expected }, target);
      assert.deepEqual(JSON.parse(argumentsJson), args, target);
    }
  }
});

test("a model's mistake is a value", () => {
  const { call } = fit(tools, { target: "mcp" });
  const refusal = call("tickets.update", { id: 0 });
  assert.deepEqual(Object.keys(refusal), ["ok", "errors", "result"]);
  assert.deepEqual(Object.keys(refusal.errors[0]), [
    "path",
    "pointer",
    "keyword",
    "message",
    "params",
  ]);
  assert.equal(refusal.result.isError, true);
  assert.match(refusal.result.content[0].text, /^Input validation error: \$\.id: /);

  assert.equal(call("tickets.delete", { id: 1 }).ok, false);
  for (const args of ['{"id":', "[]", null, 7, undefined, { id: 1, fields: nested(100_000) }]) {
    assert.equal(call("tickets.update", args).ok, false);
  }
});

test("a programmer's mistake is a typed error that names the choices", () => {
  const throws = (kind, message, operation) =>
    assert.throws(operation, (error) => {
      assert.ok(error instanceof ToolshapeError);
      assert.equal(error.kind, kind);
      assert.match(error.message, message);
      return true;
    });
  throws("invalid-option", /openai-strict/, () => fit(tools, { target: "openai-strikt" }));
  throws("invalid-option", /target/, () => check(tools, { taget: "gemini" }));
  throws("invalid-option", /type-array/, () => fit(tools, { nullable: "array" }));
  throws("invalid-option", /chatCompletions/, () => fit(tools).declarations({ chat: true }));
  throws("invalid-option", /must be an object/, () => fit(tools, ["gemini"]));
  throws("invalid-input", /headers must be/, () => fit(tools).checkHeaders("tool", {}));
  throws("invalid-input", /tool/, () => fit(undefined));
  const circular = {};
  circular.self = circular;
  throws("invalid-input", /circular/, () => fit(tools).call("tool", circular));
  throws("invalid-input", /must be a string/, () => fit(tools).call(undefined, {}));
  throws("unknown-tool", /nothing/, () => fit(tools).express("nothing", {}));
  throws("limit-exceeded", /inputBytes/, () => fit(tools, { limits: { inputBytes: 10 } }));
  assert.throws(() => fit('[\n  {"name": }]'), {
    kind: "invalid-json",
    location: { line: 2, column: 12 },
  });
});

test("an option that is undefined has its default", () => {
  const options = { target: undefined, repair: undefined, limits: { depth: undefined } };
  assert.deepEqual(fit(tools, options).tools, fit(tools, { target: "portable" }).tools);
});

test("findings is an ordinary property", () => {
  const toolset = fit(tools, { target: "gemini" });
  assert.deepEqual(Object.keys(toolset.findings[0]), "tool code pointer message grade".split(" "));
  assert.equal({ ...toolset }.findings, toolset.findings);
  assert.deepEqual(Object.keys(JSON.parse(JSON.stringify(toolset))), ["tools", "findings"]);
  toolset.findings = [];
  assert.deepEqual(toolset.findings, []);
});

test("a tool that cannot be used is left out, and the others go on", () => {
  for (const schema of [{ $ref: "#/$defs/missing" }, nested(100_000)]) {
    const toolset = fit([toolWith({ a: { items: schema } }), ...tools]);
    const errors = toolset.findings.filter(({ grade }) => grade === "error");
    assert.deepEqual([toolset.tools.length, errors.map(({ tool }) => tool)], [2, ["tool"]]);
  }
});

test("check faults the tools as they are, and not once they are fitted", () => {
  const options = { target: "openai-strict" };
  const errors = (input) => check(input, options).filter(({ grade }) => grade === "error");
  assert.notDeepEqual(errors(tools), []);
  assert.deepEqual(errors(fit(tools, options).tools), []);
});

test("declarations are in the vendor's format", () => {
  const toolset = fit(tools, { target: "openai-strict" });
  const { type, ...flat } = toolset.declarations()[0];
  assert.deepEqual([type, flat.strict], ["function", true]);
  assert.deepEqual(flat.parameters, toolset.tools[0].inputSchema);
  assert.deepEqual(toolset.declarations({ chatCompletions: true })[0], { type, function: flat });
});

test("a repair is reported, and can be turned off", () => {
  const sent = ["tickets.update", { id: "7" }];
  const call = fit(tools, { target: "mcp" }).call(...sent);
  assert.deepEqual([call.arguments, call.repairs.map((it) => it.pointer)], [{ id: 7 }, ["/id"]]);
  assert.equal(fit(tools, { target: "mcp", repair: false }).call(...sent).ok, false);
});

test("an object with `toJSON` as data cannot hide an infinity", () => {
  const { call } = fit(toolWith({ id: { type: "integer" } }));
  assert.equal(call("tool", { toJSON: 1, other: Infinity }).ok, false);
});

test("text that parsers would read differently is refused, and never changed", () => {
  const { call } = fit(toolWith({ word: { type: "string" } }));
  for (const args of [
    '{"word":"b","word":"a"}',
    '{"word":"\ud800"}',
    String.raw`{"word":"\ud800"}`,
    '{"word":"\\\ud800"}',
    '{"word":"\\\\\udc00"}',
    { word: "\ud800" },
  ]) {
    assert.equal(call("tool", args).ok, false, JSON.stringify(args));
  }
  const marked = call("tool", '\ufeff{"word":"😀"}\r\n');
  assert.deepEqual(
    [marked.arguments, JSON.parse(marked.argumentsJson)],
    Array(2).fill({ word: "😀" }),
  );
});

test("half a character costs no tool and no result", () => {
  const text = `\\ud83d ${"🧾".slice(0, 1)}`;
  const toolset = fit({ ...toolWith({}), description: text });
  assert.equal(toolset.tools[0].description, text.toWellFormed());
  assert.equal(toolset.result("tool", { text }).structuredContent.text, text.toWellFormed());
});

test("a number that JSON cannot hold is not taken for null", () => {
  const { call } = fit(toolWith({ sizes: { type: "array", items: { type: ["number", "null"] } } }));
  assert.equal(call("tool", { sizes: [null, 1] }).ok, true);
  for (const size of [JSON.parse("1e999"), Number.NaN]) {
    assert.match(call("tool", { sizes: [size] }).errors[0].message, /out of range/);
  }
});

test("a limit may be larger than any input, but must be a whole number", () => {
  const tool = toolWith({ a: { $ref: "#" } });
  const refuses = (message, run) => assert.throws(run, { kind: "invalid-option", message });
  for (const most of [2 ** 32, Number.MAX_SAFE_INTEGER, 1e30]) {
    const limits = {
      inputBytes: most,
      argumentBytes: most,
      schemaNodes: most,
      expansionBytes: most,
    };
    assert.equal(fit(tool, { limits, maxBytes: most }).call(tool.name, {}).ok, true);
    refuses(/depth.*at most 256/, () => fit(tool, { limits: { depth: most } }));
  }
  for (const inputBytes of [-1, 1.5, "5"]) {
    refuses(/inputBytes.*whole number/, () => fit(tool, { limits: { inputBytes } }));
  }
  refuses(/Infinity/, () => fit(tool, { maxBytes: Infinity }));
});

test("nesting up to the highest limit is taken, on every target", () => {
  const list = { type: "array", items: { $ref: "#/properties/list" } };
  const args = `{"list":${"[".repeat(254)}${"]".repeat(254)}}`;
  for (const { name: target } of targets()) {
    const { express, call } = fit(toolWith({ list }), { target, limits: { depth: 256 } });
    assert.equal(call("tool", express("tool", args).arguments).argumentsJson, args, target);
  }
});

test("arguments of any size and script arrive whole", () => {
  const { call } = fit(toolWith({ text: { type: "string", pattern: "!$" } }));
  for (const text of ["a".repeat(65_530), "語".repeat(60_000), "🧾".repeat(500_000), ""]) {
    assert.equal(call("tool", { text: `${text}!` }).arguments.text, `${text}!`);
    assert.equal(call("tool", { text: `${text}?` }).ok, false);
  }
});

test("__proto__ is an ordinary key", () => {
  const tool = toolWith(JSON.parse('{"__proto__":{"type":"object"}}'));
  const args = JSON.parse('{"__proto__":{"admin":true}}');
  const { express, call } = fit(tool, { target: "openai-strict" });
  const restored = call("tool", express("tool", args).arguments).arguments;
  assert.deepEqual(Object.entries(restored), [["__proto__", { admin: true }]]);
  assert.equal(restored.admin, undefined);
});

test("headers are made for a call, and checked in any of their usual forms", () => {
  const tool = toolWith({ region: { type: "string", "x-mcp-header": "Region" } });
  const { call, checkHeaders } = fit(tool, { target: "mcp" });
  const args = { region: "eu" };
  const { headers } = call("tool", args);
  assert.deepEqual(headers, { "Mcp-Param-Region": "eu" });
  const asNode = { "mcp-param-region": ["eu"], other: undefined };
  for (const form of [headers, new Headers(headers), Object.entries(headers), asNode]) {
    assert.deepEqual(checkHeaders("tool", args, form), { ok: true });
  }
  const { ok, error } = checkHeaders("tool", { region: "us" }, headers);
  assert.deepEqual([ok, error.code, typeof error.message], [false, -32020, "string"]);
});

test("tools of several servers stay callable, and each call says whose it is", () => {
  const search = (type) => ({
    name: "search",
    inputSchema: { type: "object" },
    outputSchema: { type },
  });
  const own = { name: "send", inputSchema: { type: "object" } };
  const toolset = fit({
    servers: { mail: [search("array"), own], web: { tools: [search("object")] } },
  });
  assert.deepEqual(
    toolset.tools.map(({ name }) => toolset.call(name)).map(({ server, name }) => [server, name]),
    [
      ["mail", "search"],
      ["mail", "send"],
      ["web", "search"],
    ],
  );
  assert.equal(toolset.express("search", {}, { server: "web" }).name, "web_search");
  const prose = { content: [{ type: "text", text: "a" }] };
  const call = toolset.call("mail_search");
  assert.deepEqual(toolset.result(call.name, prose, call).structuredContent, { result: ["a"] });
  assert.throws(() => toolset.result("search", prose), {
    kind: "unknown-tool",
    message: /mail.*web/,
  });
  assert.throws(() => toolset.result("search", prose, "mail"), { kind: "invalid-option" });
  assert.equal("server" in fit(own).call("send"), false);
});

test("result wraps a value and passes a result through", () => {
  const { result } = fit(tools);
  const wrapped = result("tickets.search", { hits: 0 });
  assert.deepEqual(wrapped, {
    content: [{ type: "text", text: '{"hits":0}' }],
    structuredContent: { hits: 0 },
  });
  assert.deepEqual(result("tickets.search", wrapped), wrapped);
});

test("a profile from targets() serves as a target", () => {
  for (const profile of targets()) {
    const byName = fit(tools, { target: profile.name });
    assert.deepEqual(fit(tools, { target: profile }).tools, byName.tools, profile.name);
  }
  assert.equal(targetForClient("a client that nobody knows"), "portable");
});

test("init is harmless where the package is ready on import", async () => {
  const toolset = fit(tools, { target: "mcp" });
  await init();
  assert.equal(toolset.call("tickets.update", { id: 1 }).ok, true);
});

test("require loads the package", { skip: !process.features.require_module }, () => {
  assert.equal(require("toolshape").fit, fit);
});
