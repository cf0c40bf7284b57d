// The command reads tools however they were saved, and points into the user's own file.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { check, fit, targets } from "toolshape";
import { parse as fromYaml, stringify as toYaml } from "yaml";
import { blocksOf } from "./manual/pages.mjs";
import { EVERYTHING, run } from "./mcp/support.mjs";

const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const folder = realpathSync(mkdtempSync(join(tmpdir(), "toolshape-")));
after(() => rmSync(folder, { recursive: true }));

/** Returns the files' names. */
function save(files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : pretty(content));
  }
  return Object.keys(files);
}

/** Runs the command, which must exit with `status`. */
function toolshape(status, args, { input = "", cwd = ".", workspace = "" } = {}) {
  const ended = spawnSync(process.execPath, [main, ...args], {
    input,
    encoding: "utf8",
    cwd: join(folder, cwd),
    env: { ...process.env, GITHUB_WORKSPACE: workspace },
    maxBuffer: 1 << 26,
  });
  assert.equal(ended.status, status, ended.stderr);
  return ended;
}

const findingsOf = (status, args) =>
  JSON.parse(toolshape(status, ["check", "--json", ...args]).stdout);

const line = (value) => JSON.stringify(value);
const pretty = (value) => JSON.stringify(value, null, 2);
const tool = (name, properties = {}) => ({ name, inputSchema: { type: "object", properties } });
const reply = (id, result) => ({ jsonrpc: "2.0", id, result });

/** The text from a finding's place on. */
const textAt = (text, { line, column }) =>
  text
    .replace(/^\ufeff/, "")
    .split(/\r\n?|\n/)
    [line - 1].slice(column - 1);

const SOUND = { ...tool("sound"), description: "Use it as in\n```json\n{}\n```\n" };
const FLAWED = tool("flawed", { a: { description: "é😀 // /*", type: "string", const: "x" } });
const TOOLS = [SOUND, FLAWED];
const HELLO = reply(0, { capabilities: { tools: {} } });
const PAGES = [reply(1, { tools: [SOUND], nextCursor: "2" }), reply(2, { tools: [FLAWED] })];
const LIST = reply(1, { tools: TOOLS });
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;

const FORMS = {
  "plain.json": pretty({ tools: TOOLS }),
  "one-line.json": line(TOOLS),
  "reply.json": pretty(LIST),
  "batch.json": pretty([HELLO, LIST]),
  "comments.jsonc": `// Tools\n${pretty(TOOLS).replace(/"x"\n/, '"x", /* "const" */\n')}\n`,
  "tools.yaml": `# Tools\n${toYaml({ tools: TOOLS })}`,
  "documents.YML": `${TOOLS.map((it) => `---\n${toYaml(it)}`).join("")}---\n`,
  "flow.yaml": toYaml(TOOLS, { collectionStyle: "flow" }),
  "yaml.json": toYaml(TOOLS),
  "tools.jsonl": `${TOOLS.map(line).join("\n\n")}\n`,
  "from-jq.json": TOOLS.map(pretty).join("\n"),
  "session.ndjson": [HELLO, { level: "info" }, ...PAGES, ...PAGES].map(line).join("\n"),
  "answer.txt": `Here you are:\n\n${fenced("json", pretty(TOOLS))}\nAnything else?`,
  "readme.md": [
    `[![CI](ci.svg)](ci)\n${fenced("sh", "npm i")}${fenced("json", '{ "mcpServers": ... }')}`,
    `${fenced("yaml", toYaml(SOUND))}1. And:\n\n${fenced("", pretty(FLAWED)).replace(/^/gm, "   ")}`,
  ].join("\n"),
  "stream.sse": `event: endpoint\ndata: /messages\n\n: ping\n\n${[HELLO, ...PAGES]
    .map((message, id) => `event: message\nid: ${id}\ndata: ${line(message)}\n\n`)
    .join("")}data: [DONE]`,
  "many-lines.sse": pretty(LIST).replace(/^/gm, "data:"),
  "curl.txt": `HTTP/1.1 100 Continue\n\nHTTP/2 200\ncontent-type: text/event-stream\n\ndata: ${line(LIST)}\n`,
};

test("every form gives the same findings, each at its keyword, also as Windows saves it", () => {
  const onWindows = Object.entries(FORMS).map(([name, text]) => [
    `windows/${name}`,
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
  ]);
  const files = { ...FORMS, ...Object.fromEntries(onWindows) };
  const found = findingsOf(1, save(files));
  const expected = check(TOOLS);
  assert.deepEqual(
    expected.map(({ pointer }) => pointer),
    ["/inputSchema/properties/a/const"],
  );
  assert.deepEqual(
    found.map(({ line, column, ...finding }) => finding),
    Object.keys(files).map((file) => ({ target: "portable", ...expected[0], file })),
  );
  for (const finding of found) {
    assert.match(textAt(files[finding.file], finding), /^"?const"?: ?"?x/, finding.file);
  }
});

test("fit, call and serve use the same reader", () => {
  for (const form of ["session.ndjson", "readme.md"]) {
    const { stdout } = toolshape(0, ["fit", "-"], { input: FORMS[form] });
    assert.deepEqual(JSON.parse(stdout).tools, fit(TOOLS).tools);
  }
  const input = FORMS["stream.sse"];
  const { stdout } = toolshape(1, ["call", "-", "flawed", '{"a":"y"}'], { input });
  assert.equal(JSON.parse(stdout).errors[0].keyword, "const");

  const api = "openapi: 3.0.0\npaths: { /a: { get: {} } }";
  const catalog = JSON.parse(toolshape(0, ["openapi", "-"], { input: api }).stdout);
  const [file] = save({ "catalog.yaml": toYaml(catalog) });
  // No call is made, so nothing is sent there.
  const served = toolshape(0, ["serve", file, "--endpoint", "http://api.invalid"]);
  assert.match(served.stderr, /serving 1 tool/);
});

test("YAML keeps digits and order, and resolves aliases and merge keys", () => {
  const input = `
name: t
inputSchema:
  type: object
  properties:
    b: &id { type: integer, maximum: 9007199254740993, multipleOf: 0.10000000000000000001 }
    1: { <<: *id, maximum: 0x20000000000001F }
    null: { enum: [no, 2024-01-01, "1", .5, ~], description: "<<" }
    __proto__: *id
`;
  const id = (most) => `{"type":"integer","maximum":${most},"multipleOf":0.10000000000000000001}`;
  const properties = `"b":${id("9007199254740993")},"1":${id("144115188075855903")},"null":{"enum":["no","2024-01-01","1",0.5,null],"description":"<<"},"__proto__":${id("9007199254740993")}`;
  const json = `{"name":"t","inputSchema":{"type":"object","properties":{${properties}}}}`;
  const [ofYaml, ofComments, expected] = [input, `// A tool\n${json}`, json].map(
    (input) => toolshape(0, ["fit", "-", "-t", "mcp"], { input }).stdout,
  );
  assert.match(expected, /9007199254740993/);
  assert.deepEqual([ofYaml, ofComments], [expected, expected]);
});

test("what cannot be read is named with a remedy, and hides no other file", () => {
  const levels = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  const cases = {
    "empty.json": [" \n", /it is empty; give JSON/],
    "cut.json": ['{\n"tools": [{"name": "a', /line 2, column 20: the text ends too soon/],
    "comma.json": ['{"a": 1\n "b": 2}', /line 2, column 2: a comma/],
    "python.json": ["[{'name': 'a', 'inputSchema': None}]", /column 3: .*json\.dumps/],
    "conflict.json": ['{\n<<<<<<< HEAD\n"a": 1}', /line 2, column 1: this is a merge conflict/],
    "huge.jsonc": ['// A bound\n{"maximum": 1e999}', /line 2, column 13: this number is too/],
    "deep.jsonc": [`// Deep\n${"[".repeat(100_000)}`, /nests too deeply/],
    "page.json": ["<!DOCTYPE html>\n<html>", /HTML/],
    "log.json": [`Server: started\n${line(LIST)}`, /starts at line 2.*standard error/],
    "info.json": [`[INFO] started\n${line(LIST)}`, /starts at line 2.*standard error/],
    "nan.json": ['{"maximum": -Infinity}', /JSON has no NaN or Infinity/],
    "server.py": ["import mcp\n\ndef main():\n  pass\n", /its command after `--`/],
    "hello.sse": [`data: ${line(HELLO)}\n\n`, /event stream has no reply to tools\/list/],
    "error.sse": ['data: {"jsonrpc":"2.0","error":{"message":"Who?"}}', /JSON-RPC error.*Who\?/],
    "prose.md": ["# Tools\n\nNone yet.\n", /no code block of tools/],
    "broken.md": [
      `# A\n${fenced("json", '{"inputSchema": ...}')}`,
      /line 3, column 17: .*left out/,
    ],
    "indent.yaml": ["name: a\n  inputSchema: {}\n", /malformed YAML at line 1.*indentation/],
    "bomb.yaml": [["a0: &a0 [x]", ...levels].join("\n"), /aliases expand to more than 16 MiB/],
    "cycle.yaml": ["name: a\ninputSchema: &s { items: *s }", /line 2, column 26: .*\$ref/],
    "tag.yaml": ["name: a\ninputSchema: !include a.json", /line 2, column 14: .*tag/],
    "infinite.yaml": ["maximum: .inf", /\.inf is no finite number/],
    "api.yaml": ["openapi: 3.1.0\npaths: {}", /OpenAPI description.*`toolshape openapi`/],
    "package.json": ['{"private": true}', /holds no tools/],
  };
  const files = save(Object.fromEntries(Object.entries(cases).map(([it, [text]]) => [it, text])));
  const [last] = save({ "last.json": TOOLS });
  const { stdout, stderr } = toolshape(2, ["check", "--json", "absent.json", ...files, last]);
  const [absent, ...messages] = stderr.trimEnd().split("\n");
  assert.match(absent, /^error: cannot read absent\.json: no such file/);
  assert.equal(messages.length, files.length);
  files.forEach((file, index) => {
    assert.ok(messages[index].startsWith(`error: ${file}: `), messages[index]);
    assert.match(messages[index], cases[file][1]);
  });
  assert.deepEqual(
    JSON.parse(stdout).map(({ file }) => file),
    [last],
  );
});

test("no tool of a Markdown page goes unchecked in a block quote, or for a misspelt key", () => {
  const quoted = (text) => text.replace(/^(?=.)/gm, "> ");
  const misspelt = line({ name: "misspelt", "input-schema": { type: "object" } });
  const text = [
    fenced("json", line(SOUND)),
    quoted(fenced("json", pretty(FLAWED))),
    quoted(quoted(fenced("yaml", toYaml({ ...FLAWED, name: "deeper" })))),
    fenced("json", misspelt),
  ].join("\n");
  const findings = findingsOf(1, ["-t", "gemini", ...save({ "quoted.md": text })]);
  assert.deepEqual(
    findings.map((it) => [it.tool, textAt(text, it).slice(0, 7)]),
    [
      ["flawed", '"const"'],
      ["deeper", "const: "],
      ["misspelt", '{"name"'],
    ],
  );
});

test("a key is found twice whatever stands before its colon", () => {
  const keys = ['"a"', '"a" \r\n\t', '"a\\\\"', '"a\\":"', '":"', '""'];
  const text = (key) => `{"name":"t","inputSchema":{"type":"object"},"_meta":{${key}:1,${key}:2}}`;
  const files = save(Object.fromEntries(keys.map((key, n) => [`keys/${n}.json`, text(key)])));
  assert.deepEqual(
    findingsOf(0, ["-t", "mcp", "keys"]).map(({ code, file }) => [code, file]),
    files.map((file) => ["key-repeated", file]),
  );
});

test("tools without schemas are not fitted, and Gemini's findings point at them", () => {
  const text = pretty({ tools: [{ name: "now" }, { name: "a b" }] });
  const [file] = save({ "bare.json": text });
  const { stdout, stderr } = toolshape(1, ["fit", file, "-t", "gemini"]);
  assert.deepEqual(JSON.parse(stdout).tools, []);
  assert.match(stderr, /tool-invalid/);
  const [finding] = findingsOf(1, ["-t", "gemini", file]);
  assert.deepEqual([finding.code, textAt(text, finding)], ["tool-name", '"name": "a b"']);
});

test("a repeated key is a warning, which fails the check only on request", () => {
  const files = save({
    "twice/a.json": '{"name": "a\\\\", "inputSchema": {"type": "object"},\n "n\\u0061me": "a"}',
    "twice/b.yaml": "name: 1\ninputSchema: { type: object }\nname: b",
    "twice/notes.txt": "Not a data file",
  });
  assert.deepEqual(
    findingsOf(0, ["-t", "mcp", "twice", files[0]]).map((it) => [it.code, it.line, it.column]),
    [
      ["key-repeated", 2, 2],
      ["key-repeated", 3, 1],
    ],
  );
  findingsOf(1, ["-t", "mcp", "--fail-on", "warning", files[0]]);
  const { stdout, stderr } = toolshape(0, ["fit", files[1]]);
  assert.equal(JSON.parse(stdout).tools[0].name, "b");
  assert.match(stderr, /^warning\[key-repeated\] twice\/b\.yaml:3:1: the key `name`/);
});

test("a finding points into each vendor's form", () => {
  const { inputSchema: schema } = FLAWED;
  const forms = [
    [{ type: "function", name: "a", parameters: schema }],
    { tools: [{ type: "function", function: { name: "a", parameters: schema } }] },
    [{ name: "a", input_schema: schema }],
    [{ name: "a", parametersJsonSchema: schema }],
    { toolConfig: { tools: [{ toolSpec: { name: "a", inputSchema: { json: schema } } }] } },
    [
      {
        function_declarations: [
          { name: "a", parameters: tool("", { b: { any_of: [schema] } }).inputSchema },
        ],
      },
    ],
    { response_format: { type: "json_schema", json_schema: { name: "a", schema } } },
    { servers: { "a/b": { tools: TOOLS } } },
    schema,
  ];
  const files = Object.fromEntries(
    forms.flatMap((form, n) => [
      [`vendors/${n}.json`, pretty(form)],
      [`vendors/${n}.yaml`, toYaml(form)],
    ]),
  );
  const found = findingsOf(1, save(files)).filter(({ pointer }) => pointer.endsWith("/const"));
  assert.deepEqual(
    found.map(({ file }) => file),
    Object.keys(files),
  );
  for (const it of found) assert.match(textAt(files[it.file], it), /^"?const"?:/, it.file);
});

test("a finding points at the right one of entries that share a name or have none", () => {
  const entries = [{ name: "a" }, tool("a", { "x/~y": true }), 7, tool("a"), {}, tool("a")];
  const text = `{"tools": [\n${entries.map(line).join(",\n")}\n],\n"nextCursor": "2"}`;
  const found = findingsOf(1, ["-t", "mcp", ...save({ "entries.json": text })]);
  assert.deepEqual(
    found.map((it) => `${it.line} ${it.code} ${textAt(text, it).slice(0, 6)}`),
    [
      '2 tool-invalid {"name',
      '3 no-boolean-schemas "x/~y"',
      "4 tool-invalid 7,",
      '5 tool-repeated "name"',
      "6 tool-invalid {},",
      '7 tool-repeated "name"',
      '9 list-incomplete "nextC',
    ],
  );
});

test("the proxy logs one line for a cause, and each finding with --verbose", async (context) => {
  const logOf = async (...flags) => {
    const args = ["proxy", "-t", "gemini", ...flags, "--", ...EVERYTHING];
    const clientInfo = { name: "test", version: "1" };
    const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
    const input = [
      { jsonrpc: "2.0", id: 1, method: "initialize", params },
      { jsonrpc: "2.0", id: 2, method: "tools/list" },
    ].map((message) => `${line(message)}\n`);
    const { stderr } = await run(context, args, { input: input.join("") });
    return stderr.match(/^warning\[.*/gm);
  };
  const [brief, all] = await Promise.all([logOf(), logOf("--verbose")]);
  assert.deepEqual(brief, [`${all[0]} (${all.length} places in ${all.length} tools)`]);
});

test("check reads the declarations that fit writes for every target", () => {
  for (const { name: target } of targets()) {
    for (const chatCompletions of [false, true]) {
      const tools = fit(TOOLS, { target }).declarations({ chatCompletions });
      assert.deepEqual(check({ tools }, { target }), [], target);
    }
  }
});

test("findings are grouped by cause, the gravest first, and --verbose lists all", () => {
  const loose = { type: "string", default: "", const: "x" };
  const tools = Array.from({ length: 6 }, (_, n) => tool(`t${n}`, { a: loose }));
  const [file] = save({
    "many.json": `[\n${[...tools, tool("u", { a: { $ref: "#" } })].map(line).join(",\n")}]`,
  });
  const args = ["check", file, "-t", "gemini", "--format", "github"];
  const { stderr, stdout } = toolshape(1, args);
  const lines = stderr.trimEnd().split("\n");
  const at = (n) => `  many.json:${n + 2}:${line(tools[0]).indexOf('"const"') + 1} t${n}`;
  assert.deepEqual(lines.slice(0, 5), [
    "error[only-keywords] `const`: the target does not take this keyword (6 places in 6 tools)",
    ...[0, 1, 2].map((n) => `${at(n)} /inputSchema/properties/a/const`),
    "  and 3 more",
  ]);
  assert.match(stderr, /^error\[only-keywords\] many\.json:8:\d+ u \S+\$ref: .*^warning\[/ms);
  assert.equal(lines.at(-1), "--verbose lists 6 more findings");

  const all = check([...tools, tool("u", { a: { $ref: "#" } })], { target: "gemini" });
  const verbose = toolshape(1, [...args, "--verbose"]).stderr;
  assert.equal(verbose.match(/^(error|warning)\[/gm).length, all.length);
  assert.doesNotMatch(verbose, /^warning.*^error|--verbose/ms);

  // GitHub shows ten annotations of a level, so each cause comes once before any comes again.
  const annotations = stdout.trimEnd().split("\n");
  assert.equal(annotations.length, all.length);
  assert.match(annotations[1], /\$ref/);
});

test("annotations and SARIF have each finding once, with its path in the repository", () => {
  const text = `name: a\ninputSchema:\n  type: object\n  properties:\n    b: { type: string, const: x }`;
  save({ "repo/api/a b,c.yaml": text, "repo/api/bad.json": "{\n  oops" });
  symlinkSync("a b,c.yaml", join(folder, "repo/api/link.yaml"));
  const output = (format) =>
    toolshape(2, ["check", "link.yaml", "bad.json", "-t", "portable,gemini", "--format", format], {
      cwd: "repo/api",
      workspace: join(folder, "repo"),
    }).stdout;

  const annotations = output("github").split("\n");
  assert.match(
    annotations[0],
    /^::error title=toolshape input-unreadable,file=api\/bad.json,line=2,/,
  );
  assert.ok(
    annotations.includes(
      "::error title=toolshape only-keywords,file=api/a b%2Cc.yaml,line=5,endLine=5,col=24,endColumn=29::a /inputSchema/properties/b/const: the target does not take this keyword (gemini)",
    ),
    annotations.join("\n"),
  );

  const { $schema, version, runs } = JSON.parse(output("sarif"));
  const [{ tool, results }] = runs;
  assert.deepEqual([Boolean($schema), version, tool.driver.name], [true, "2.1.0", "toolshape"]);
  assert.equal(results.length, annotations.length - 1);
  for (const { ruleId, ruleIndex, level, message, partialFingerprints } of results) {
    const { id, shortDescription, fullDescription, help } = tool.driver.rules[ruleIndex];
    assert.deepEqual([id, level], [ruleId, "error"]);
    assert.ok([shortDescription, fullDescription, help, message].every(({ text }) => text));
    assert.equal(Object.keys(partialFingerprints).length, 1);
  }
  const { fullDescription, help } = tool.driver.rules.find(({ id }) => id === "only-keywords");
  assert.match(fullDescription.text, /`const`: the target does not take/);
  assert.match(
    help.text,
    /^gemini has the rule \{"only-keywords":\["\w+",.* Source: \S.*, read on \d/,
  );
  assert.deepEqual(results.at(-1).locations, [
    {
      physicalLocation: {
        artifactLocation: { uri: "api/a%20b%2Cc.yaml" },
        region: { startLine: 5, startColumn: 24, endLine: 5, endColumn: 29 },
      },
    },
  ]);

  const piped = ["check", "-", "-t", "openai,gemini", "--format", "github"];
  assert.match(
    toolshape(1, [...piped, "--stdin-filename", "in.json"], { input: "[{}]" }).stdout,
    /^::error [^\n]*file=in\.json,line=1,[^\n]*\(openai, gemini\)\n$/,
  );
  const clean = toolshape(0, ["check", "-", "--format", "sarif"], { input: line(SOUND) });
  assert.deepEqual(JSON.parse(clean.stdout).runs[0].results, []);
});

test("the workflow in docs/check.md fails on a finding, and still writes its SARIF", () => {
  const { code } = blocksOf("docs/check.md").find(({ language }) => language === "yaml");
  const { steps } = fromYaml(code).jobs.check;
  const [annotate, scan] = steps.flatMap(({ run }) => run?.match(/toolshape (.*)/)?.[1] ?? []);
  save({ "workflow/tools/a.yaml": toYaml(TOOLS) });
  const outputOf = (command) => toolshape(1, command.split(" "), { cwd: "workflow" }).stdout;
  assert.match(outputOf(annotate), /^::error .*file=tools\/a\.yaml,/);
  const [command, file] = scan.split(" > ");
  assert.ok(JSON.parse(outputOf(command)).runs[0].results.length > 0);
  assert.equal(steps.at(-1).with.sarif_file, file);
  for (const step of steps.slice(-2)) assert.match(step.if, /!cancelled\(\)/);
});

test("no name becomes a command to a terminal or a CI system", () => {
  const name = "::warning::a\n::notice::b\r##[group]c\u001b[2J\u009b2J\u202e%0A[d](e){0}";
  const tools = [tool(name, { [name]: { const: 1 }, b: { const: 1 } })];
  const files = save({ [`${name}.json`]: tools, [`${name}.yaml`]: `*${name}` });
  const outputs = {};
  for (const format of ["text", "json", "sarif", "github"]) {
    const { stdout, stderr } = toolshape(2, ["check", ...files, "--format", format]);
    outputs[format] = stdout;
    outputs[`${format} errors`] = stderr;
  }
  Object.assign(outputs, toolshape(0, ["fit", files[0], "-t", "mcp", "--verbose"]).output.slice(1));
  outputs.usage = toolshape(2, ["check", `--${name}`]).stderr;
  for (const [what, output] of Object.entries(outputs)) {
    const ours = what === "github" ? /^::(error|warning) title=toolshape /gm : /$^/g;
    assert.doesNotMatch(output.replace(ours, ""), /^\s*::|##\[|[^\P{Cc}\n]|\u202e/mu, what);
  }
  assert.equal(JSON.parse(outputs.json)[0].tool, name);
  for (const annotation of outputs.github.trimEnd().split("\n")) {
    assert.match(annotation, /^::\w+ title=[^:,]+,file=[^:,]+(,\w+=\d+){4}::/);
  }
  assert.match(outputs.github, /file=%3A%3Awarning%3A%3Aa%0A.*%250A\[d\]/);
  assert.ok(JSON.parse(outputs.sarif).runs[0].results[1].message.text.includes("\\[d\\](e){{0}}"));
});
