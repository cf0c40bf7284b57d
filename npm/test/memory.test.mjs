import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** The package does not show its wasm instances, so they are watched as they are made. */
const watched = { instances: 0, refits: 0, memory: undefined };
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, parameters) {
    const { exports } = new Instance(...parameters);
    watched.instances++;
    watched.memory = exports.memory;
    const refit = (...args) => {
      watched.refits++;
      return exports.refit(...args);
    };
    return Object.create(Instance.prototype, { exports: { value: { ...exports, refit } } });
  },
});
const { fit } = await import("toolshape");

const toolTaking = (id) => ({
  name: "tool",
  inputSchema: { type: "object", properties: { id: { const: id } }, required: ["id"] },
});

test("memory levels off over 100,000 fits in one synchronous loop", () => {
  const sizeAfter = (fits) => {
    for (let id = 0; id < fits; id++) {
      const toolset = fit([toolTaking(id)], { target: "mcp" });
      if (id % 50 === 0) assert.ok(toolset.call("tool", { id }).ok);
    }
    collectGarbage();
    return watched.memory.buffer.byteLength + process.memoryUsage().heapUsed;
  };
  const early = sizeAfter(10_000);
  const growth = sizeAfter(90_000) - early;
  assert.ok(growth < 1_000_000, `memory grew by ${growth} bytes`);
});

test("many live toolsets keep their own tools and options, and are fitted at most twice", () => {
  const toolsets = Array.from({ length: 1000 }, (_, id) => {
    const [tool, options] = [toolTaking(id), { target: "mcp", repair: false }];
    const toolset = fit(tool, options);
    tool.name = "changed";
    options.repair = true;
    return toolset;
  });
  watched.refits = 0;
  for (let round = 0; round < 3; round++) {
    for (const [id, { call }] of toolsets.entries()) {
      assert.deepEqual(
        [id, id + 1, `${id}`].map((value) => call("tool", { id: value }).ok),
        [true, false, false],
      );
    }
  }
  assert.ok(watched.refits > 0 && watched.refits <= toolsets.length, `${watched.refits} refits`);
});

test("after a trap the instance is replaced, and earlier toolsets go on", (context) => {
  const earlier = fit(toolTaking(1), { target: "mcp" });
  const { instances } = watched;

  // Wasm calls this while it holds the store, which an abrupt exit leaves locked for good.
  const decode = context.mock.method(TextDecoder.prototype, "decode", () => {
    throw new WebAssembly.RuntimeError("unreachable");
  });
  assert.throws(() => earlier.call("tool", { id: 2 }), {
    name: "ToolshapeError",
    kind: "internal",
  });
  decode.mock.restore();

  assert.deepEqual(earlier.call("tool", { id: 1 }).arguments, { id: 1 });
  assert.equal(earlier.call("tool", { id: 2 }).ok, false);
  assert.equal(fit(toolTaking(2)).tools.length, 1);
  assert.equal(watched.instances, instances + 1);
});

test("when memory really runs out, the next call works", () => {
  const script = `
    import { fit } from "toolshape";
    const { call } = fit(${JSON.stringify(toolTaking(1))}, { target: "mcp" });
    try {
      call("tool", { id: Array(2_000_000).fill([]) });
    } catch (error) {
      console.log(error.kind, call("tool", { id: 1 }).ok);
    }`;
  const flags = ["--wasm-max-mem-pages=400", "--input-type=module", "--eval", script];
  const printed = execFileSync(process.execPath, flags, { cwd: import.meta.dirname });
  assert.equal(String(printed), "internal true\n");
});
