import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { check, fit, targetForClient, targets } from "toolshape";
import { list, object, range, STRING, taking, tool } from "./targets/build.mjs";

describe("declarations", () => {
  const source = {
    ...taking(STRING),
    annotations: { readOnlyHint: true },
    outputSchema: object({}),
  };
  const head = { name: "t", description: "Does it." };
  const flat = (parameters, rest) => ({ type: "function", ...head, parameters, ...rest });
  const chat = (parameters, rest) => ({
    type: "function",
    function: { ...head, parameters, ...rest },
  });
  const open = source.inputSchema;
  const closed = { ...open, additionalProperties: false };
  const FORMS = {
    mcp: source,
    portable: source,
    openai: flat(open, { strict: false }),
    "openai-strict": flat(closed, { strict: true }),
    "azure-openai": flat(open, { strict: false }),
    anthropic: { ...head, input_schema: open },
    "anthropic-strict": { ...head, input_schema: closed, strict: true },
    gemini: { ...head, parameters: open },
    "gemini-json": { ...head, parametersJsonSchema: open },
    vertex: { ...head, parameters: open },
    bedrock: { toolSpec: { ...head, inputSchema: { json: open } } },
    xai: flat(open),
    moonshot: chat(open),
    mistral: chat(open),
    "llama-cpp": chat(open),
    vllm: chat(open),
    ollama: chat(open),
    codex: source,
  };
  const declare = (tools, target, options) => fit(tools, { target }).declarations(options);

  for (const { name: target } of targets()) {
    test(target, () => assert.deepEqual(declare(source, target), [FORMS[target]]));
  }

  test("chatCompletions nests OpenAI's form, and no other", () => {
    const options = { chatCompletions: true };
    assert.deepEqual(declare(source, "openai-strict", options), [chat(closed, { strict: true })]);
    assert.deepEqual(declare(source, "xai", options), [chat(open)]);
    assert.deepEqual(declare(source, "anthropic", options), [FORMS.anthropic]);
  });

  test("they have the advertised name, and no empty description", () => {
    const [{ toolSpec }] = declare({ ...source, name: "files.read", description: "" }, "bedrock");
    assert.deepEqual(toolSpec, { name: "files_read", inputSchema: { json: open } });
  });

  test("what Bedrock's root may not say goes into the tool's description", () => {
    const [{ toolSpec }] = declare(taking(STRING, { description: "Give one." }), "bedrock");
    assert.equal(toolSpec.description, "Does it.\n\nGive one.");
  });

  test("Gemini gets no schema for no arguments", () => {
    assert.deepEqual(declare(tool(object({})), "gemini"), [head]);
  });

  const tools = range(21, (index) => ({ ...source, name: `t${index}` }));

  test("tools past Anthropic's budget are not strict", () => {
    const strict = declare(tools, "anthropic-strict").map((it) => it.strict);
    assert.deepEqual(strict, [...range(20, () => true), false]);
  });

  test("a list has the form of its first vendor, strict if any target of that vendor is", () => {
    assert.deepEqual(declare(source, ["portable", "anthropic", "openai"]), [FORMS.anthropic]);
    assert.deepEqual(declare(source, ["openai", "openai-strict"]), [FORMS["openai-strict"]]);
    assert.ok(declare(tools, ["gemini-json", "anthropic-strict"]).every((it) => !("strict" in it)));
  });
});

describe("targetForClient", () => {
  const CLIENTS = {
    "claude-code": "anthropic",
    "claude-ai": "anthropic",
    "codex-mcp-client": "codex",
    Codex: "codex",
    "gemini-cli-mcp-client": "gemini-json",
    opencode: "portable",
    "cursor-vscode": "portable",
    "Visual Studio Code": "portable",
    "Visual-Studio-Code": "portable",
    "Claude Code": "anthropic",
    CODEX_MCP_CLIENT: "codex",
    "not-codex": "portable",
    "": "portable",
  };
  for (const [client, target] of Object.entries(CLIENTS)) {
    test(`"${client}" gets ${target}`, () => assert.equal(targetForClient(client), target));
  }
});

describe("namePrefix", () => {
  const named = (...names) => names.map((name) => ({ ...taking(STRING), name }));
  const namePrefix = "mcp__tracker__";
  const room = 64 - namePrefix.length;
  const tools = named("a".repeat(room), `${"b".repeat(room)}1`, `${"b".repeat(room)}2`);

  test("names leave room for it, stay apart, and come back", () => {
    const toolset = fit(tools, { target: "codex", namePrefix });
    const names = toolset.tools.map(({ name }) => name);
    assert.deepEqual(
      names.map(({ length }) => length),
      [room, room, room],
    );
    assert.equal(names[0], tools[0].name);
    assert.deepEqual(
      names.map((name) => toolset.call(name, { value: "" }).name),
      tools.map(({ name }) => name),
    );
    assert.deepEqual(
      toolset.findings.map(({ code, tool }) => [code, tool]),
      tools.slice(1).map(({ name }) => ["tool-renamed", name]),
    );
  });

  test("its length does as well, and without it nothing is renamed", () => {
    const under = (namePrefix) => fit(tools, { namePrefix }).tools;
    assert.deepEqual(under(namePrefix.length), under(namePrefix));
    assert.deepEqual(under(undefined), tools);
  });

  test("a shortened name does not depend on the tools beside it", () => {
    assert.deepEqual(fit(tools[2], { namePrefix }).tools[0], fit(tools, { namePrefix }).tools[2]);
  });

  test("check counts it", () => {
    const faulted = (tools) => check(tools, { namePrefix }).map(({ tool }) => tool);
    assert.deepEqual(faulted(tools), [tools[1].name, tools[2].name]);
    assert.deepEqual(faulted(fit(tools, { namePrefix }).tools), []);
  });

  test("one that leaves no room, or is no length, is refused", () => {
    assert.equal(fit(tools, { namePrefix: 52 }).tools.length, 3);
    for (const [namePrefix, message] of [
      [53, /up to 52 characters/],
      [-1, /length/],
      [1.5, /length/],
      [[], /length/],
    ]) {
      assert.throws(() => fit(tools, { namePrefix }), { kind: "invalid-option", message });
    }
  });
});

test("llama.cpp is told item counts until they multiply past its limit", () => {
  const told = (maxItems) => {
    const source = taking(list({ ...STRING, maxLength: 100 }, { maxItems }));
    return fit(source, { target: "llama-cpp" }).tools[0].inputSchema.properties.value;
  };
  assert.equal(told(10).maxItems, 10);
  assert.deepEqual([told(11).maxItems, told(11).items.maxLength], [undefined, 100]);
  assert.match(told(11).description, /11/);
});

test("llama.cpp is told a pattern without the escapes that its grammars lack", () => {
  const told = (pattern) =>
    fit(taking({ ...STRING, pattern }), { target: "llama-cpp" }).tools[0].inputSchema.properties
      .value;
  assert.equal(told("^[a-z\\-\\.]+\\/b$").pattern, "^[.a-z-]+/b$");
  assert.deepEqual(told("^[^/]+$"), { ...STRING, description: "Pattern ^[^/]+$" });
});

test("a spelling of null that puts it in enums is warned of where they may not hold it", () => {
  const codes = (target) =>
    fit([], { target, nullable: "type-array" }).findings.map(({ code }) => code);
  assert.deepEqual([codes("xai"), codes("openai")], [["target-disagrees"], []]);
});

test("the type TargetName and targets() both name the files of core/profiles", () => {
  const files = readdirSync(new URL("../../core/profiles", import.meta.url));
  const expected = files.map((file) => file.replace(/\.json$/, "")).sort();
  const declarations = readFileSync(new URL("../dist/options.d.ts", import.meta.url), "utf8");
  const [, union] = /type TargetName = (.+);/.exec(declarations);
  assert.deepEqual(union.split(" | ").map(JSON.parse).sort(), expected);
  const builtIn = targets().map(({ name }) => name);
  assert.deepEqual(builtIn.sort(), expected);
});
