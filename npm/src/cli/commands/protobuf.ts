import type { Command } from "commander";
import { VERBOSE_HELP } from "../findings.js";
import { append, seconds } from "../flag-values.js";
import { HEADER_HELP } from "../network/remote.js";
import { UsageError } from "../output.js";
import { type CatalogFlags, printCatalog } from "../print-catalog.js";
import { addProtobufFlags, type ProtobufFlags, protobufOptions } from "../protobuf-flags.js";
import type { ReflectionFlags } from "../reflection.js";

interface Flags extends ProtobufFlags, ReflectionFlags {
  reflect?: string;
}

export function addProtobuf(program: Command): void {
  const command = program
    .command("protobuf")
    .description("print a catalog with a tool for each unary method, for `fit` to read")
    .argument("[files...]", ".proto files, folders of them, or descriptor sets; - for stdin");
  addProtobufFlags(command)
    .option(
      "--reflect <url>",
      "read a server's reflection service; grpc:// is plain and grpcs:// is TLS",
    )
    .option("-H, --header <header>", `with --reflect, ${HEADER_HELP}`, append)
    .option("--timeout <seconds>", "how long --reflect may take", seconds, 30)
    .option("--verbose", VERBOSE_HELP)
    .action(run);
}

async function run(files: string[], flags: Flags & CatalogFlags): Promise<void> {
  if ((flags.reflect === undefined) === (files.length === 0)) {
    throw new UsageError("give either files or --reflect with a server's URL");
  }
  // Only here, so that other commands load neither its wasm nor gRPC.
  const { fromProtobuf } = await import("../../protobuf.js");
  const options = await protobufOptions(files, flags);
  if (flags.reflect !== undefined) {
    const { reflect } = await import("../reflection.js");
    Object.assign(options, await reflect(flags.reflect, flags));
  }
  const catalog = fromProtobuf(options);
  printCatalog(catalog, catalog.findings, flags);
}
