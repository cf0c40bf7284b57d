import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
import * as vite from "vite";
import webpack from "webpack";
import { assertCommandsWork, assertEveryCommandWorks } from "./command.mjs";
import {
  assertInstalledAlone,
  checkout,
  EXERCISED,
  emptyFolder,
  newProject,
  run,
} from "./project.mjs";

const NODE_VERSIONS = ["20.20.2", "24.16.0"];

/** Wrangler bundles with esbuild too, under these conditions. */
const FOR_WORKERD = {
  format: "esm",
  conditions: ["workerd", "worker", "browser"],
  loader: { ".wasm": "copy" },
  assetNames: "[name]",
};

const tool = (name) => join(import.meta.dirname, "node_modules/.bin", name);

/** Deno's and Bun's install scripts do not run, so each is taken from its platform's package. */
const runtime = (pattern) => globSync(join(import.meta.dirname, "node_modules", pattern)).sort()[0];

const project = newProject();
// What is built is packed, optimised or not.
const pack = ["--silent", "pack", "MAKE=true", `PACK_INTO=${project}`];
const tarball = (await run(checkout, "make", pack, { MAKEFLAGS: "" })).replace(/\n$/, "");
// It needs no registry.
const install = ["install", tarball, "--offline", "--engine-strict", "--no-audit"];
await run(project, "npm", install, { PATH: await pathWithNode(NODE_VERSIONS[0]) });

/** A PATH that has only Node, npm and a shell, and so no Rust. */
async function pathWithNode(version) {
  const folder = emptyFolder();
  const node = await run(checkout, "scripts/setup.sh", ["node", version]);
  symlinkSync(node.trim(), join(folder, "node"));
  for (const name of ["npm", "npx", "sh"]) {
    const program = await run(checkout, "sh", ["-c", `command -v ${name}`]);
    symlinkSync(program.trim(), join(folder, name));
  }
  return folder;
}

async function assertExercised(folder, script, PATH = dirname(process.execPath)) {
  assert.deepEqual(JSON.parse(await run(folder, "node", [script], { PATH })), EXERCISED);
}

test("the package has no install script", () => {
  const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
  assert.equal(packages["node_modules/toolshape"].hasInstallScript, undefined);
});

test("it brings no other package", () => assertInstalledAlone(project));

test("the bundled packages' licences are shipped", () => {
  const dist = join(project, "node_modules/toolshape/npm/dist");
  const notice = readFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), "utf8");
  const heads = Array.from(notice.matchAll(/^=+\n\n@?(\S+) /gm), ([, name]) => name);
  const files = globSync("*/vendor/*.js", { cwd: dist }).map((file) => basename(file, ".js"));
  assert.ok(files.includes("commander") && heads.includes("ajv"));
  const licensed = heads.map((name) => name.replace("/", "-"));
  assert.deepEqual(new Set(files).difference(new Set(licensed)), new Set());
});

test("every command works", () => assertEveryCommandWorks(project));

test("the bundled tokenizer counts as its package does", async () => {
  const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
  const { default: vocabulary } = await import("gpt-tokenizer/bpeRanks/o200k_base");
  const entry = join(project, "node_modules/toolshape/npm/dist/tokens.js");
  const { toolTokens } = await import(pathToFileURL(entry));
  // The build stores words with a bar, and parts of characters, apart from the rest.
  const words = vocabulary.filter((word, rank) => word.includes("|") || rank % 20 === 0);
  const tool = { name: "t", description: `${words.join(" ")} 🦀 𠮷 ᚠᚢ` };
  const expected = countTokens(JSON.stringify(tool), { disallowedSpecial: new Set() });
  assert.equal(toolTokens(tool), expected);
});

test("publint finds nothing", async () => {
  assert.match(await run(checkout, tool("publint"), ["run", tarball, "--strict"]), /All good/);
});

test("attw finds nothing", () => run(checkout, tool("attw"), [tarball, "--no-definitely-typed"]));

for (const version of NODE_VERSIONS) {
  test(`Node ${Number.parseInt(version, 10)}`, async (context) => {
    const PATH = await pathWithNode(version);
    await context.test("import", () => assertExercised(project, "node.js", PATH));
    await context.test("require", () => assertExercised(project, "node.cjs", PATH));
    // Whether `JSON.stringify` can write a long integer depends on the version.
    await context.test("long integers", () => {
      cpSync(join(checkout, "npm/test/long-integer.test.mjs"), join(project, "integers.mjs"));
      return run(project, "node", ["integers.mjs"], { PATH });
    });
    await context.test("proxy and serve", () => assertCommandsWork(project, { PATH }));
  });
}

test("Deno, with no permission", async () => {
  const env = { DENO_DIR: emptyFolder(), DENO_NO_UPDATE_CHECK: "1" };
  const printed = await run(
    project,
    runtime("@deno/*/deno"),
    ["run", "--no-prompt", "node.js"],
    env,
  );
  assert.deepEqual(JSON.parse(printed), EXERCISED);
});

test("Bun, and its bundler", async () => {
  const env = { BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0", DO_NOT_TRACK: "1" };
  const bun = (...args) => run(project, runtime("@oven/*/bin/bun"), args, env);
  const bundled = join(emptyFolder(), "app.js");
  await bun("build", "node.js", "--target", "bun", "--outfile", bundled);
  for (const script of ["node.js", bundled]) {
    assert.deepEqual(JSON.parse(await bun("--no-install", script)), EXERCISED);
  }
  const folder = emptyFolder();
  for (const [format, file] of Object.entries({ esm: "app.mjs", cjs: "app.cjs" })) {
    await bun(
      "build",
      "node.js",
      "--target=node",
      `--format=${format}`,
      "--outfile",
      join(folder, file),
    );
    await assertExercised(folder, file);
  }
});

test("a bundle for Node needs no file beside it", async () => {
  const folder = emptyFolder();
  for (const [format, file] of Object.entries({ esm: "app.mjs", cjs: "app.cjs" })) {
    await bundle("node.js", { platform: "node", format, outfile: join(folder, file) });
    await assertExercised(folder, file);
  }
  // With conditions of the user's own, esbuild no longer sets `module`.
  const outfile = join(folder, "conditions.mjs");
  await bundle("node.js", { platform: "node", format: "esm", conditions: ["custom"], outfile });
  await assertExercised(folder, outfile);
  await withWebpack("node.js", "node", folder);
  await assertExercised(folder, "main.js");
});

test("a Worker that only fits tools is bundled without the generators", async () => {
  writeFileSync(
    join(project, "fitting.js"),
    'export * from "toolshape"; export * from "toolshape/mcp";',
  );
  await bundle("fitting.js", { ...FOR_WORKERD, outdir: "fitting" });
  assert.deepEqual(readdirSync(join(project, "fitting")).sort(), [
    "fitting.js",
    "toolshape_bg.wasm",
  ]);
});

test("the types hold under TypeScript 5, from CommonJS too, with no DOM library", async () => {
  cpSync(join(project, "typed.ts"), join(project, "typed.cts"));
  const typeRoots = join(import.meta.dirname, "node_modules/@types");
  const flags = ["--noEmit", "--strict", "--lib", "es2022", "--module", "nodenext"];
  const types = ["--types", "node", "--typeRoots", typeRoots];
  await run(project, tool("tsc"), [...flags, ...types, "typed.ts", "typed.cts"]);
  const forBundler = ["--module", "esnext", "--moduleResolution", "bundler", "--skipLibCheck"];
  await run(project, tool("tsc"), [...flags, ...forBundler, ...types, "typed.ts"]);
});

test("Chromium", async (context) => {
  // After a trap we instantiate at once, which a page may do only with a module of up to 8 MB. The
  // optimised module has to meet that.
  const isOptimised = existsSync(join(checkout, "npm/wasm/.optimised"));
  const args = isOptimised ? [] : ["--enable-features=WebAssemblyUnlimitedSyncCompilation"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  context.after(() => browser.close());
  const address = { host: "127.0.0.1", port: 0 };
  // Vite writes into the object that it is given, so each use gets its own.
  const config = () =>
    structuredClone({ root: project, logLevel: "warn", server: address, preview: address });
  const inBrowser = { early: "not-initialized", failedInit: "CompileError", ...EXERCISED };

  async function outcomeFrom(server) {
    const page = await browser.newPage();
    try {
      await page.goto(server.resolvedUrls.local[0]);
      return await page.evaluate("globalThis.outcome");
    } finally {
      await page.close();
      await server.close();
    }
  }

  await context.test("through Vite's build, which emits each module once", async () => {
    await vite.build(config());
    const assets = readdirSync(join(project, "dist/assets"));
    assert.equal(assets.filter((name) => name.endsWith(".wasm")).length, 3);
    assert.deepEqual(await outcomeFrom(await vite.preview(config())), inBrowser);
  });

  await context.test("through Vite's development server", async () => {
    const server = await vite.createServer({
      ...config(),
      optimizeDeps: { entries: "index.html" },
    });
    assert.deepEqual(await outcomeFrom(await server.listen()), inBrowser);
  });

  await context.test("through webpack, with no loader or plug-in", async () => {
    const outDir = emptyFolder();
    writeFileSync(join(outDir, "index.html"), '<script src="main.js"></script>');
    await withWebpack("browser.js", "web", outDir);
    const server = await vite.preview({ ...config(), build: { outDir } });
    assert.deepEqual(await outcomeFrom(server), inBrowser);
  });

  await context.test("through esbuild, as a classic script", async () => {
    const outDir = join(project, "classic");
    mkdirSync(outDir);
    writeFileSync(join(outDir, "index.html"), '<script src="browser-by-url.js"></script>');
    await bundle("browser-by-url.js", { outdir: outDir, loader: { ".wasm": "file" } });
    const server = await vite.preview({ ...config(), build: { outDir } });
    assert.deepEqual(await outcomeFrom(server), { asksForOther: true, ...EXERCISED });
  });

  await context.test("the generators are fetched only once they are imported", async () => {
    const root = join(project, "lazy");
    mkdirSync(root);
    const page = '<script type="module" src="../browser-lazy.js"></script>';
    writeFileSync(join(root, "index.html"), page);
    await vite.build({ ...config(), root });
    const { early, ...outcome } = await outcomeFrom(await vite.preview({ ...config(), root }));
    assert.match(early, /call `await init\(\)` after importing them/);
    assert.deepEqual(outcome, { modulesAtFirst: 1, tool: "GetTitle" });
  });
});

test("workerd, at module scope and in a handler", async () => {
  await bundle("worker.js", { ...FOR_WORKERD, outdir: "workerd" });
  const printed = await run(project, tool("workerd"), ["test", "workerd.capnp"]);
  assert.deepEqual(JSON.parse(printed), [EXERCISED, EXERCISED]);
});

function bundle(entry, options) {
  return esbuild.build({ absWorkingDir: project, entryPoints: [entry], bundle: true, ...options });
}

async function withWebpack(entry, target, path) {
  const stats = await promisify(webpack)({
    mode: "production",
    context: project,
    entry: `./${entry}`,
    target,
    output: { path },
    performance: false,
  });
  assert.ok(!stats.hasErrors() && !stats.hasWarnings(), stats.toString("errors-warnings"));
}
