// Runs the manual's commands in a project that has toolshape installed, beside a copy of `examples`.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { TOOLSHAPE, temporaryFolder, V2 } from "../mcp/support.mjs";
import { checkout } from "./pages.mjs";

export const commandsOf = (code) =>
  code
    .replace(/\\\n\s*/g, "")
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("#"));

export function newProject(context) {
  const cwd = temporaryFolder(context);
  const bin = join(cwd, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(TOOLSHAPE[1], join(bin, "toolshape"));
  writeFileSync(join(cwd, "package.json"), "{}");
  cpSync(join(checkout, "examples"), join(cwd, "examples"), { recursive: true });
  const PATH = [bin, join(checkout, "node_modules/.bin"), process.env.PATH].join(delimiter);
  const { GITHUB_ACTIONS, ...env } = process.env;
  return { cwd, env: { ...env, PATH } };
}

/**
 * Gives what the command printed. It must succeed, unless its comment says `exits with 1`. A server
 * must list some tools. None is called, so no example's backend is contacted.
 */
export async function runCommand(context, project, line) {
  const [, command, comment = ""] = /^(.*?)(?: +# (.*))?$/.exec(line);
  if (/ --port \d+/.test(command)) return serveHttp(context, project, command);
  if (/^(\w+=\S+ )*toolshape (serve|proxy) /.test(command)) {
    return serveStdio(context, project, { command: "bash", args: ["-c", `exec env ${command}`] });
  }
  const script = `set -o pipefail; exec 2>&1; ${command}`;
  const { status, stdout } = spawnSync("bash", ["-c", script], { ...project, encoding: "utf8" });
  assert.equal(status, Number(/exits with (\d)/i.exec(comment)?.[1] ?? 0), `${line}\n${stdout}`);
  return stdout;
}

export function serveStdio(context, project, server) {
  return listTools(context, new StdioClientTransport({ ...project, ...server, stderr: "ignore" }));
}

async function serveHttp(context, project, command) {
  const onFreePort = command.replace(/--port \d+/, "--port 0");
  const child = spawn("bash", ["-c", `exec env ${onFreePort}`], project);
  context.after(() => child.kill());
  let log = "";
  for await (const chunk of child.stderr.iterator({ destroyOnReturn: false })) {
    log += chunk;
    const [url] = /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(log) ?? [];
    if (url) return listTools(context, V2.http(url));
  }
  assert.fail(`${command}\n${log}`);
}

async function listTools(context, transport) {
  const client = await V2.connect(context, transport);
  const { tools } = await client.listTools();
  await client.close();
  assert.ok(tools.length > 0);
  return tools.map(({ name }) => `${name}\n`).join("");
}

/** `shown` is all that was printed, but for a line of `...`, which stands for any lines. */
export function assertShows(shown, printed) {
  const pattern = shown
    .trim()
    .split(/^\.\.\.$\n?/m)
    .map((part) => part.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"))
    .join("[^]*");
  assert.match(printed.trim(), new RegExp(`^${pattern}$`));
}
