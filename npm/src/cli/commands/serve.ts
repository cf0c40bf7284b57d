import { type Command, InvalidArgumentError } from "commander";
import { addCallFlags, type FitFlags, fitOptions, SEARCH_HELP } from "../fit-flags.js";
import { append, seconds, wholeNumber } from "../flag-values.js";
import { logging, VERBOSE_HELP } from "../logging.js";
import { HEADER_HELP } from "../network/remote.js";
import { addOpenAPIFlags } from "../openapi-flags.js";
import { count, say, UsageError } from "../output.js";
import type { BackendFlags, Service } from "../serve/catalog.js";
import { TOKEN_VARIABLE } from "../serve/client-token.js";

interface Flags extends FitFlags, BackendFlags {
  port?: number;
  host?: string;
  allowHost?: string[];
  verbose?: true;
}

export function addServe(program: Command): void {
  const command = program
    .command("serve")
    .description("run an MCP server for an HTTP API, a GraphQL endpoint or a gRPC backend")
    .argument(
      "<file>",
      "an OpenAPI description, or what `graphql`, `openapi` or `protobuf` printed",
    )
    .option(
      "--endpoint <url>",
      "the backend (default: an OpenAPI description's server); for gRPC, grpc:// is plain and grpcs:// is TLS",
    )
    .option("-H, --header <header>", HEADER_HELP, append)
    .option("--timeout <seconds>", "how long a call may take", seconds, 30)
    .option("--search", SEARCH_HELP)
    .option("--port <port>", "serve Streamable HTTP at /mcp, not stdio; 0 takes a free port", port)
    .option(
      "--host <address>",
      `the address to listen on (default: 127.0.0.1); beyond loopback, set ${TOKEN_VARIABLE}`,
    )
    .option("--allow-host <name>", "also accept this name in Origin and Host; repeatable", append);
  addOpenAPIFlags(addCallFlags(command))
    .option("--verbose", VERBOSE_HELP)
    .addHelpText(
      "after",
      "\nThe credential for an OpenAPI security scheme such as `apiKey` is in TOOLSHAPE_AUTH_API_KEY.",
    )
    .action(run);
}

async function run(file: string, flags: Flags): Promise<void> {
  const { port, host, allowHost } = flags;
  if (port === undefined && (host ?? allowHost) !== undefined) {
    throw new UsageError("--host and --allow-host need --port");
  }
  if (port === undefined && file === "-") {
    throw new UsageError("the client is on standard input, so the catalog must be a file");
  }
  const { openCatalog } = await import("../serve/catalog.js");
  const open = async (): Promise<Service> =>
    openCatalog(file, await fitOptions(flags), flags, logging(flags.verbose));
  const announce = ({ toolset, remote }: Service): void =>
    say(`serving ${count(toolset.tools.length, "tool")} for ${remote.url.host}`);
  if (port === undefined) {
    const { serveOnStdio } = await import("../serve/stdio.js");
    const service = await open();
    announce(service);
    serveOnStdio(service);
  } else {
    const { checkAddress, serveHttp } = await import("../serve/http.js");
    // First, since making the tools may take long, and print many findings.
    const listener = await checkAddress(host ?? "127.0.0.1", port, allowHost ?? []);
    const service = await open();
    const url = await serveHttp(service, listener);
    announce(service);
    say(`listening on ${url}`);
  }
}

function port(digits: string): number {
  const number = wholeNumber(digits);
  if (number > 65535) throw new InvalidArgumentError("Give a port of at most 65535.");
  return number;
}
