// A real Envoy and a real `wasmtime serve` on loopback. `scripts/python-tools.sh` has both commands.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = join(import.meta.dirname, "../..");
export const FILTER = join(root, "wit/dist/toolshape-envoy.wasm");
const MANUAL = join(root, "docs/plug-ins.md");
const LOOPBACK = { socket_address: { address: "127.0.0.1", port_value: 0 } };
const typed = (name, members) => ({ "@type": `type.googleapis.com/${name}`, ...members });

/** Starts a command, and waits until its log matches `ready`. */
async function start(command, args, ready) {
  const child = spawn(command, args, { stdio: ["ignore", "ignore", "pipe"] });
  const stop = () => child.kill("SIGKILL");
  process.once("exit", stop);
  child.once("exit", () => process.off("exit", stop));
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  async function logged(pattern) {
    while (!pattern.test(log)) await once(child.stderr, "data");
    return pattern.exec(log);
  }
  const ended = once(child, "close").then(() => {
    throw new Error(`${command} ended:\n${log}`);
  });
  return { match: await Promise.race([logged(ready), ended]), pid: child.pid, stop, logged };
}

/**
 * A listener with the filter, or without one if there is no `config`. Those with the same `vm`
 * share one compiled module.
 */
export function listener(name, config, { vm = {}, ...plugin } = {}) {
  const wasm = typed("envoy.extensions.filters.http.wasm.v3.Wasm", {
    config: {
      name,
      vm_config: { code: { local: { filename: FILTER } }, ...vm },
      allow_on_headers_stop_iteration: config?.envoy?.holdHeaders ?? false,
      configuration: typed("google.protobuf.StringValue", { value: JSON.stringify(config) }),
      ...plugin,
    },
  });
  const router = typed("envoy.extensions.filters.http.router.v3.Router");
  const routes = [{ match: { prefix: "/" }, route: { cluster: "upstream", timeout: "0s" } }];
  const manager = "envoy.extensions.filters.network.http_connection_manager.v3";
  const typed_config = typed(`${manager}.HttpConnectionManager`, {
    stat_prefix: name,
    route_config: { virtual_hosts: [{ name, domains: ["*"], routes }] },
    http_filters: [
      ...(config ? [{ name: "toolshape", typed_config: wasm }] : []),
      { name: "router", typed_config: router },
    ],
  });
  return { name, address: LOOPBACK, filter_chains: [{ filters: [{ name, typed_config }] }] };
}

/** Runs the manual's configuration, whose listener is `toolshape`, with `listeners` beside it. */
export async function startEnvoy(upstreamPort, listeners, { workers = 2, edit = String } = {}) {
  const [, manual] = /^```yaml\n(.*?)^```/ms.exec(readFileSync(MANUAL, "utf8"));
  const folder = mkdtempSync(join(tmpdir(), "toolshape-"));
  const [file, adminFile] = [join(folder, "envoy.yaml"), join(folder, "admin")];
  const own = manual
    .replace("port_value: 8080", "port_value: 0")
    .replace("port_value: 3000", `port_value: ${upstreamPort}`)
    .replace("wit/dist/toolshape-envoy.wasm", JSON.stringify(FILTER));
  writeFileSync(file, edit(own));
  const more = JSON.stringify({ admin: { address: LOOPBACK }, static_resources: { listeners } });
  const args = ["--config-path", file, "--config-yaml", more, "--admin-address-path", adminFile];
  try {
    args.push("--concurrency", workers, "--disable-hot-restart");
    const envoy = await start("envoy", args, /starting main dispatch loop/);
    const admin = `http://${readFileSync(adminFile, "utf8")}`;
    const ask = async (path) => (await fetch(admin + path)).json();
    const { listener_statuses } = await ask("/listeners?format=json");
    const urls = listener_statuses.map(({ name, local_address }) => [
      name,
      `http://127.0.0.1:${local_address.socket_address.port_value}`,
    ]);
    async function counts() {
      const { stats } = await ask("/stats?format=json&filter=wasmcustom.toolshape");
      return Object.fromEntries(stats.map(({ name, value }) => [name.split(".").at(-1), value]));
    }
    return { ...envoy, urls: Object.fromEntries(urls), counts };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Runs the manual's command, with `flags` in place of its count of reuses. The first start compiles
 * the component, and later ones take it from wasmtime's cache.
 */
export async function startWasmtime(upstreamPort, config, flags = [], component = undefined) {
  const [, manual] = /^wasmtime serve (.*?)^```/ms.exec(readFileSync(MANUAL, "utf8"));
  const own = manual
    .replace(/--max-instance-reuse-count \d+/, "")
    .replace(":8080", ":0")
    .replace(":3000", `:${upstreamPort}`)
    .match(/(?:[^\s\\']|'.*?')+/g)
    .map((word) => word.replace(/'.*'/, () => JSON.stringify(config)))
    .map((word) => (word.endsWith(".wasm") ? (component ?? join(root, word)) : word));
  const args = ["serve", ...flags, ...own];
  const wasmtime = await start("wasmtime", args, /Serving HTTP on (http:\S+)\/\s/);
  return { ...wasmtime, url: wasmtime.match[1] };
}
