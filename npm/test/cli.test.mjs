import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { fit, targets } from "toolshape";
import { toolTokens } from "toolshape/tokens";

const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const tracker = fileURLToPath(new URL("../../examples/tracker.json", import.meta.url));
const source = readFileSync(tracker, "utf8");
const folder = mkdtempSync(join(tmpdir(), "toolshape-"));
after(() => rmSync(folder, { recursive: true }));

function save(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

/** Runs the command, which must exit with `status`. */
function toolshape(status, args, input = "") {
  const run = spawnSync(process.execPath, [main, ...args], {
    input,
    encoding: "utf8",
    cwd: folder,
    maxBuffer: 1 << 24,
  });
  assert.equal(run.status, status, run.stderr);
  return run;
}

test("fit prints JSON on standard output and findings on standard error", () => {
  const { tools, findings } = fit(source, { target: "gemini" });
  const readable = toolshape(0, ["fit", tracker, "--target", "gemini"]);
  assert.equal(readable.stdout, `${JSON.stringify({ tools }, null, 2)}\n`);
  for (const { message } of findings) assert.ok(readable.stderr.includes(message));
  assert.match(readable.stderr, /^2 tools fitted: /m);

  const json = toolshape(0, ["fit", "-", "-t", "gemini", "--json"], source);
  assert.deepEqual([JSON.parse(json.stdout), json.stderr], [{ tools, findings }, ""]);
});

test("flags stand for options, and a target may be a file or several", () => {
  const profile = targets().find(({ name }) => name === "gemini");
  const file = save("Profile.JSON", `\ufeff${JSON.stringify(profile)}\r\n`);
  const prefix = "p".repeat(52);
  const flags = ["-t", `${file},anthropic`, "--name-prefix", prefix, "--max-bytes", "9000"];
  const options = { target: ["gemini", "anthropic"], namePrefix: prefix, maxBytes: 9000 };
  const { stdout } = toolshape(0, ["fit", tracker, "--declarations", ...flags]);
  assert.deepEqual(JSON.parse(stdout).tools, fit(source, options).declarations());
});

test("a file gives the same tools with a byte-order mark and CRLF", () => {
  const file = save("TOOLS.JSON", `\ufeff${source.replaceAll("\n", "\r\n")}`);
  assert.deepEqual(JSON.parse(toolshape(0, ["fit", file]).stdout).tools, fit(source).tools);
});

test("fit keeps every digit, and the order of numeric names", () => {
  const properties = '{"b":{"const":9007199254740993},"1":{"description":"\\"{ a, [] }\\\\"}}';
  const input = `{"name":"t","inputSchema":{"type":"object","properties":${properties}}}`;
  const { stdout } = toolshape(0, ["fit", "-", "-t", "mcp"], input);
  assert.deepEqual(JSON.parse(stdout).tools, [JSON.parse(input)]);
  assert.match(stdout, /"const": 9007199254740993\s+},\s+"1"/);
});

test("fit exits with 1 when a tool is left out, and shows control characters", () => {
  const broken = { name: "bro\u001bken", inputSchema: { type: "object", $ref: "#/nowhere" } };
  const input = JSON.stringify([broken, ...JSON.parse(source).tools]);
  const { stdout, stderr } = toolshape(1, ["fit", "-"], input);
  assert.equal(JSON.parse(stdout).tools.length, 2);
  assert.match(stderr, /^error\[[a-z-]+\] bro%1Bken /m);
});

test("check exits with 1 for an error, and takes each target in turn", () => {
  assert.match(toolshape(0, ["check", tracker, "-t", "mcp"]).stderr, /^mcp: /m);
  const { stdout } = toolshape(1, ["check", tracker, "-t", "mcp", "-t", "openai-strict", "--json"]);
  const errors = JSON.parse(stdout).filter(({ grade }) => grade === "error");
  assert.deepEqual(new Set(errors.map(({ target }) => target)), new Set(["openai-strict"]));
});

test("check shows what each tool costs before and after, the dearest first", () => {
  const [small, large] = JSON.parse(source).tools.sort((a, b) => toolTokens(a) - toolTokens(b));
  const broken = { name: "broken", description: "<|endoftext|>", inputSchema: { $ref: "#/no" } };
  const input = JSON.stringify([broken, small, large]);
  const [before, after] = [[large, small], fit([large, small], { target: "gemini" }).tools].map(
    (tools) => tools.map(toolTokens),
  );
  const rows = toolshape(1, ["check", "-", "-t", "gemini"], input).stdout.trimEnd().split("\n");
  assert.match(rows.shift(), /^tool +gemini +tokens +as gemini$/);
  assert.deepEqual(
    rows.map((row) => /^(\S+) .* (\d+) +(\S+)$/.exec(row).slice(1).join(" ")),
    [
      `${large.name} ${before[0]} ${after[0]}`,
      `${small.name} ${before[1]} ${after[1]}`,
      `broken ${toolTokens(broken)} -`,
      `(all) ${before[0] + before[1] + toolTokens(broken)} ${after[0] + after[1]}`,
    ],
  );

  const servers = JSON.stringify({ servers: { a: [small], b: [small] } });
  const costs = JSON.parse(toolshape(1, ["check", "-", "-t", "mcp", "--tokens"], servers).stdout);
  assert.deepEqual(
    costs,
    fit(servers, { target: "mcp" }).tools.map((tool, at) => ({
      tool: small.name,
      server: "ab"[at],
      tokens: before[1],
      fitted: { mcp: toolTokens(tool) },
    })),
  );
});

test("call prints the restored call, with every digit", () => {
  const args = ["call", tracker, "tickets.update", "-", "-t", "mcp"];
  const { stdout, stderr } = toolshape(0, args, '{"id": 4611686018427387907, "priority": "2"}\n');
  assert.match(stdout, /"id": 4611686018427387907,\s+"priority": 2/);
  assert.equal(JSON.parse(stdout).name, "tickets.update");
  assert.match(stderr, /\/priority: /);
});

test("call prints arguments as large as the limit allows", () => {
  const args = { text: "\n".repeat(4_000_000) };
  const tool = save("open.json", '{"name":"t","inputSchema":{"type":"object"}}');
  const { stdout } = toolshape(0, ["call", tool, "t", "-", "-t", "mcp"], JSON.stringify(args));
  assert.ok(JSON.parse(stdout).arguments.text === args.text);
});

test("call exits with 1 for a refusal", () => {
  const args = ["call", tracker, "tickets.update", '{"id":"7"}', "-t", "mcp", "--no-repair"];
  const { stdout, stderr } = toolshape(1, args);
  assert.equal(JSON.parse(stdout).errors[0].keyword, "type");
  assert.match(stderr, /^Input validation error: \$\.id: /);
  toolshape(1, ["call", tracker, "nothing"]);
});

test("--no-validate lets a call through as it is", () => {
  const args = ["call", tracker, "tickets.update", '{"id":"x"}', "-t", "mcp", "--no-validate"];
  assert.deepEqual(JSON.parse(toolshape(0, args).stdout).arguments, { id: "x" });
});

test("--name-prefix takes the prefix or its length", () => {
  const tool = JSON.stringify({ name: "n".repeat(64), inputSchema: { type: "object" } });
  const lengthAfter = (prefix) =>
    JSON.parse(toolshape(0, ["fit", "-", "--name-prefix", prefix], tool).stdout).tools[0].name
      .length;
  assert.deepEqual(["mcp_tracker_", "12"].map(lengthAfter), [52, 52]);
});

test("targets lists the targets, or prints one", () => {
  const names = toolshape(0, ["targets"]).stdout.match(/^\S+/gm);
  assert.deepEqual(
    names,
    targets().map(({ name }) => name),
  );
  assert.deepEqual(JSON.parse(toolshape(0, ["targets", names[1]]).stdout), targets()[1]);
});

test("wrong usage exits with 2 and names the cause", () => {
  const utf16 = save("wide.json", Buffer.from(`\ufeff${source}`, "utf16le"));
  for (const [args, cause] of [
    [[], /Usage: toolshape/],
    [["fot"], /unknown command/],
    [["fit", tracker, "--no-repair"], /unknown option/],
    [["fit"], /missing required argument/],
    [["fit", "absent.json"], /cannot read absent\.json: no such file/],
    [["fit", save("cut.json", '{\n"tools": [')], /cut\.json: malformed JSON at line 2/],
    [["fit", utf16], /wide\.json is not UTF-8/],
    [["fit", tracker, "-t", "gemeni"], /gemeni.*gemini/],
    [["fit", tracker, "-t", save("comma.json", "{\n,}")], /comma\.json: malformed JSON at line 2/],
    [["fit", tracker, "-t", save("bare.json", "{}")], /bare\.json: .*"version"/],
    [["fit", tracker, "--max-bytes", "lots"], /whole number/],
    [["fit", tracker, "--limit", "width=1"], /depth/],
    [["targets", "gemeni"], /gemeni.*gemini/],
  ]) {
    const { stdout, stderr } = toolshape(2, args);
    assert.match(stderr, cause);
    assert.equal(stdout, "");
  }
});

test("fit and check read the declarations that fit prints", () => {
  const names = JSON.parse(source).tools.map(({ name }) => name.replace(".", "_"));
  for (const flags of [
    ["openai", "--chat-completions"],
    ["bedrock", "--declarations"],
  ]) {
    const declared = toolshape(0, ["fit", tracker, "-t", ...flags]).stdout;
    const rows = toolshape(0, ["check", "-", "-t", flags[0]], declared).stdout.split("\n");
    assert.deepEqual(
      rows.slice(1, -2).map((row) => row.split(/ +/).slice(0, 2)),
      names.map((name) => [name, "ok"]),
    );
    assert.match(rows.at(-2), /^\(all\)/);
    assert.equal(toolshape(0, ["fit", "-", "-t", ...flags], declared).stdout, declared);
  }
  const bare = '{"type": "integer", "maximum": 1234567890123456789}';
  assert.match(toolshape(1, ["check", "-", "-t", "openai"], bare).stdout, /^output +\d+ error/m);
  assert.match(toolshape(0, ["fit", "-", "-t", "mcp"], bare).stdout, /1234567890123456789/);
});
