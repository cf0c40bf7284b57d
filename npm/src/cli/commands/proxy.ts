import type { Command } from "commander";
import { createFilter } from "../../filter.js";
import { addCallFlags, type FitFlags, fitOptions, SEARCH_HELP } from "../fit-flags.js";
import { logging, VERBOSE_HELP } from "../logging.js";
import { addServerFlags, chosenServer, type ServerFlags } from "../server-flags.js";

interface Flags extends FitFlags, ServerFlags {
  targetByClient?: true;
  search?: true;
  verbose?: true;
}

export function addProxy(program: Command): void {
  const command = program
    .command("proxy")
    .description("serve another MCP server's tools on stdio, fitted to a target")
    .usage("[options] -- <command...>")
    .argument("[command...]", "the stdio server to start");
  addCallFlags(addServerFlags(command))
    .option("--target-by-client", "choose the target by the client's name, where it gives one")
    .option("--search", SEARCH_HELP)
    .option("--verbose", VERBOSE_HELP)
    .action(run);
}

async function run(command: string[], flags: Flags): Promise<void> {
  const server = chosenServer(command, flags);
  const filter = createFilter({
    ...(await fitOptions(flags)),
    targetByClient: flags.targetByClient,
    search: flags.search && (await import("../../search.js")).bm25,
  });
  const { runProxy } = await import("../proxy/run.js");
  const upstream = Array.isArray(server)
    ? await (await import("../proxy/child.js")).startChild(server)
    : new (await import("../proxy/http/upstream.js")).HttpUpstream(server);
  await runProxy(upstream, filter, logging(flags.verbose));
}
