import type { Command } from "commander";
import { printCatalog } from "../print-catalog.js";
import { addProtobufFlags, type ProtobufFlags, protobufOptions } from "../protobuf-flags.js";

export function addProtobuf(program: Command): void {
  const command = program
    .command("protobuf")
    .description("print a catalog with a tool for each unary method, for `fit` to read")
    .argument("<files...>", ".proto files, folders of them, or descriptor sets; - for stdin");
  addProtobufFlags(command).action(run);
}

async function run(files: string[], flags: ProtobufFlags): Promise<void> {
  // Only here, so that other commands do not load its wasm.
  const { fromProtobuf } = await import("../../protobuf.js");
  const catalog = fromProtobuf(await protobufOptions(files, flags));
  printCatalog(catalog, catalog.findings, flags.limit);
}
