import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { descriptorSetOf, FIXTURE } from "./protobuf/sets.mjs";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "toolshape-"));
cpSync(FIXTURE, join(cwd, "api"), { recursive: true });
after(() => rmSync(cwd, { recursive: true }));

const toolshape = (line, input) =>
  spawnSync(process.execPath, [MAIN, ...line.split(" ")], { cwd, input, encoding: "utf8" });
const names = ({ stdout }) => JSON.parse(stdout).tools.map(({ name }) => name);
const VIBE = "-I api api/vibe/v1/vibe.proto";
const made = toolshape(`protobuf ${VIBE}`);

test("it prints a catalog that fit reads, without the services of imported files", () => {
  assert.equal(made.status, 0);
  assert.match(
    made.stderr,
    /^warning\[streaming-method\] vibe\/v1\/vibe\.proto:23:3 .*\n1 tool made/,
  );
  assert.deepEqual(names(toolshape("fit -", made.stdout)), ["UpdateRoom"]);
});

test("it takes folders, paths from an include folder, standard input and descriptor sets", () => {
  const source = readFileSync(join(FIXTURE, "vibe/v1/vibe.proto"), "utf8");
  writeFileSync(join(cwd, "api.binpb"), descriptorSetOf(JSON.parse(made.stdout)));
  writeFileSync(join(cwd, "SAVED.PROTO"), `\uFEFF${source.replaceAll("\n", "\r\n")}`);
  assert.deepEqual(names(toolshape("protobuf api")), ["Check", "UpdateRoom"]);
  assert.deepEqual(names(toolshape("protobuf api.binpb --service Health")), ["Check"]);
  assert.deepEqual(names(toolshape("protobuf -I api -", source)), ["UpdateRoom"]);
  assert.deepEqual(names(toolshape("protobuf api/vibe/v1/vibe.proto")), ["UpdateRoom"]);
  assert.equal(toolshape("protobuf -I api vibe/v1/vibe.proto").stdout, made.stdout);
  const saved = toolshape("protobuf -I api SAVED.PROTO");
  assert.deepEqual(JSON.parse(saved.stdout).tools, JSON.parse(made.stdout).tools);
});

test("a folder's imports are its own, even where the current folder has the same paths", () => {
  const inside = { cwd: join(cwd, "api"), encoding: "utf8" };
  const run = spawnSync(process.execPath, [MAIN, "protobuf", FIXTURE], inside);
  assert.deepEqual(names(run), ["Check", "UpdateRoom"]);
});

test("a catalog has the same bytes from whatever folder the command is run", () => {
  const file = join(cwd, "api/vibe/v1/vibe.proto");
  for (const folder of [cwd, join(cwd, "api/shared"), join(cwd, "api/vibe/v1"), FIXTURE]) {
    const args = [MAIN, "protobuf", relative(folder, file)];
    assert.equal(
      spawnSync(process.execPath, args, { cwd: folder, encoding: "utf8" }).stdout,
      made.stdout,
    );
  }
});

test("--include and --exclude choose methods", () => {
  const chosen = toolshape(
    "protobuf api --include name=Check --include names=*Room --exclude tag=Health",
  );
  assert.deepEqual(names(chosen), ["UpdateRoom"]);
  assert.match(toolshape("protobuf api --include Check").stderr, /as in tag=issues/);
});

test("flags reach the options", () => {
  const flags =
    "--encoding binary --no-check-mask-paths --no-output-schemas --mirror room.name=Room";
  const { stdout } = toolshape(`protobuf ${VIBE} ${flags}`);
  assert.equal(JSON.parse(stdout).tools[0].outputSchema, undefined);
  const call = toolshape('call - UpdateRoom {"room":{"name":"a"},"updateMask":"b"}', stdout);
  const { headers, request } = JSON.parse(call.stdout);
  assert.deepEqual(headers, { "Mcp-Param-Room": "a" });
  assert.equal(atob(request.body), "\n\x03\n\x01a\x12\x03\n\x01b");
});

test("a mistake ends it with the cause, the place and the remedy", () => {
  writeFileSync(join(cwd, "notes.txt"), "Not protobuf.");
  writeFileSync(join(cwd, "lost.proto"), 'syntax = "proto3";\nimport "shared/health.proto";');
  for (const [line, message] of [
    ["lost.proto", /lost\.proto:2:1: cannot import "shared\/health\.proto".* -I/],
    ["missing.proto", /cannot read missing\.proto: no such file/],
    ["-I nowhere api", /-I nowhere is not a folder/],
    ["api --limit inputBytes=9", /limit `inputBytes`/],
    ["notes.txt", /no FileDescriptorSet/],
  ]) {
    const { status, stdout, stderr } = toolshape(`protobuf ${line}`);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

test("it fails when it makes no tool", () => {
  const streams = 'syntax = "proto3"; message M {} service S { rpc R(M) returns (stream M); }';
  const { status, stderr } = toolshape("protobuf -", streams);
  assert.equal(status, 1);
  assert.match(stderr, /the catalog has no tool/);
});
