// Writes the JavaScript of npm/dist. The packages that it uses go into the bundles, so that
// installing toolshape installs nothing else. tsc checks the types and writes the declarations.

import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { minifySync } from "rolldown/utils";

const SOURCE = resolve("npm/src");
const DIST = "npm/dist";

/** No entries, but the playground, a script or a test imports them from npm/dist. */
const LIBRARY_INTERNALS = [
  "engine",
  "entries",
  "handle",
  "inbox",
  "indent",
  "json",
  "long-integer",
  "openapi-catalog",
  "toolset",
];
const COMMAND_INTERNALS = ["cli/costs", "cli/program"];

/** @param {string} folder */
const readManifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

const manifest = readManifest(".");
const entries = Object.values(manifest.exports).flatMap(
  (target) => /^\.\/npm\/dist\/(.+)\.js$/.exec(target.default)?.[1] ?? [],
);

/** @param {string} id @returns {{ folder: string, name: string } | undefined} */
function packageOf(id) {
  const [folder, name] = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(slashed(id)) ?? [];
  return folder ? { folder, name } : undefined;
}

/** @param {string} path */
const slashed = (path) => path.replaceAll(sep, "/");

/** A file for each package, so that only what runs is loaded. @param {string} folder */
const filePerPackage = (folder) => ({
  name: (id) => packageOf(id)?.name.replace("@", "").replace("/", "-").replace(/^/, folder) ?? null,
});

/** Our own code stays readable. */
const minifyPackages = {
  name: "minify-packages",
  generateBundle(_options, files) {
    for (const file of Object.values(files)) {
      if (file.fileName.includes("vendor/")) file.code = minifySync(file.fileName, file.code).code;
    }
  },
};

/** The tokenizer's 200,000 words as one string, which is a fifth smaller than a list of them. */
const joinVocabulary = {
  name: "join-vocabulary",
  load: {
    filter: { id: /gpt-tokenizer.*bpeRanks/ },
    async handler(id) {
      const { default: words } = await import(pathToFileURL(id));
      const isPlain = (word) => typeof word === "string" && !word.includes("|");
      const plain = words.map((word) => (isPlain(word) ? word : "")).join("|");
      const others = Object.fromEntries(Object.entries(words).filter(([, it]) => !isPlain(it)));
      return `export default Object.assign(${JSON.stringify(plain)}.split("|"), ${JSON.stringify(others)});`;
    },
  },
};

/** The version of each package in a bundle, by its folder. @type {Map<string, string>} */
const bundled = new Map();

/** How the MCP SDK marks the packages that it has bundled itself, without their licences. */
const INLINED =
  /^\/\/#region .*\/\.pnpm\/[^/]+?@([\d.]+)[^/]*\/node_modules\/((?:@[^/]+\/)?[^/]+)/gm;

/** @param {string} id */
function noteBundled(id) {
  const { folder } = packageOf(id) ?? {};
  if (!folder) return;
  bundled.set(folder, readManifest(folder).version);
  for (const [, version, name] of readFileSync(id, "utf8").matchAll(INLINED)) {
    bundled.set(join("node_modules", name), version);
  }
}

/**
 * @param {Iterable<string>} names Modules of npm/src, each of which keeps its path in npm/dist.
 * @param {import("rolldown").BuildOptions} options
 */
async function bundle(names, { plugins = [], output, ...options }) {
  const { output: files } = await build({
    input: Object.fromEntries(Array.from(names, (name) => [name, join(SOURCE, `${name}.ts`)])),
    tsconfig: "npm/tsconfig.json",
    experimental: { attachDebugInfo: "none" },
    // An import that is not found is only a warning, yet it would fail on users' machines.
    onLog: (level, log, report) => report(level === "warn" ? "error" : level, log),
    checks: { pluginTimings: false },
    plugins: [...plugins, minifyPackages],
    output: { dir: DIST, minifyInternalExports: false, comments: { jsdoc: false }, ...output },
    ...options,
  });
  files.flatMap((file) => file.moduleIds ?? []).forEach(noteBundled);
}

/** The command imports the library from npm/dist. Returns the modules of it that it needs. */
async function bundleCommand() {
  const needed = new Set();
  const shareLibrary = {
    name: "share-library",
    resolveId(specifier, importer) {
      if (!importer?.startsWith(SOURCE) || !specifier.startsWith(".")) return null;
      const name = slashed(relative(SOURCE, resolve(dirname(importer), specifier)));
      if (name.startsWith("cli/")) return null;
      needed.add(name.replace(/\.js$/, ""));
      // Every file of the command's own is written straight into cli/.
      return { id: `../${name}`, external: "absolute" };
    },
  };
  await bundle(["cli/main", ...COMMAND_INTERNALS], {
    platform: "node",
    // The `main` of some, such as jsonc-parser, is UMD, whose imports no bundler can follow.
    resolve: { mainFields: ["module", "main"] },
    preserveEntrySignatures: "allow-extension",
    plugins: [shareLibrary],
    transform: { define: { __dirname: "import.meta.dirname" } },
    output: {
      chunkFileNames: "cli/[name].js",
      codeSplitting: { includeDependenciesRecursively: false, groups: [filePerPackage("vendor/")] },
    },
  });
  // grpc-js reads these from `../../proto` if a server asks for its load to be weighed.
  for (const folder of ["xds", "protoc-gen-validate"]) {
    cpSync(`node_modules/@grpc/grpc-js/proto/${folder}`, `${DIST}/proto/${folder}`, {
      recursive: true,
    });
  }
  chmodSync(manifest.bin.toolshape, 0o755);
  return needed;
}

/**
 * Each file costs Node a round of resolving and reading, so the root entry's code is in two: what
 * needs the engine, and what other entries use without it. The loaders stay apart, for the
 * `imports` of package.json to choose.
 * @param {Iterable<string>} internals
 */
async function bundleLibrary(internals) {
  const importsOf = (id, graph, found = new Set()) => {
    if (found.has(id)) return found;
    found.add(id);
    for (const next of graph.getModuleInfo(id)?.importedIds ?? []) importsOf(next, graph, found);
    return found;
  };
  const source = (name) => join(SOURCE, `${name}.ts`);
  const partOfRoot = (needsEngine) => (id, graph) => {
    const isInRoot = id !== source("index") && importsOf(source("index"), graph).has(id);
    const isEngine = basename(id) === "toolshape.js" || importsOf(id, graph).has(source("engine"));
    return isInRoot && isEngine === needsEngine ? (isEngine ? "engine" : "base") : null;
  };
  // A group takes with it whatever it imports, unless an earlier one has that.
  const groups = [
    filePerPackage("vendor/"),
    { name: partOfRoot(false) },
    { name: partOfRoot(true) },
  ];
  await bundle(new Set([...entries, ...internals]), {
    platform: "neutral",
    preserveEntrySignatures: "strict",
    external: /^#wasm\//,
    plugins: [joinVocabulary],
    output: {
      chunkFileNames: "shared/[name].js",
      codeSplitting: { groups },
    },
  });
}

/** @param {[folder: string, version: string]} found */
function licenceOf([folder, version]) {
  const { name, license } = readManifest(folder);
  const texts = readdirSync(folder, { recursive: true })
    .filter((path) => /(licen[cs]e|notice)[^/\\]*(?<!\.[cm]?[jt]s|\.map)$/i.test(path))
    .filter((path) => !path.includes("node_modules"))
    .sort()
    .map((path) => readFileSync(join(folder, path), "utf8").trim());
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship`);
  return [`${name} ${version} (${license})`, ...new Set(texts)].join("\n\n");
}

await bundleLibrary([...LIBRARY_INTERNALS, ...(await bundleCommand())]);
const licences = Array.from(bundled, licenceOf).sort();
const heading = "These packages are bundled into toolshape, each under its own licence.";
const notice = [heading, ...licences].join(`\n\n${"=".repeat(80)}\n\n`);
writeFileSync(`${DIST}/THIRD-PARTY-LICENSES.txt`, `${notice}\n`);
