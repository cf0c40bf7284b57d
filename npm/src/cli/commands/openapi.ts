import type { Command } from "commander";
import type { Catalog } from "../../types.js";
import { VERBOSE_HELP } from "../findings.js";
import { addLimit, addMirror } from "../flag-values.js";
import { readText } from "../input.js";
import { addOpenAPIFlags, type OpenAPIFlags, openAPICatalog } from "../openapi-flags.js";
import { type CatalogFlags, printCatalog } from "../print-catalog.js";

export function addOpenAPI(program: Command): void {
  const command = program
    .command("openapi")
    .description("print a catalog with a tool for each OpenAPI operation, for `fit` to read")
    .argument("<file>", "OpenAPI 3 or Swagger 2, as JSON or YAML; - for stdin");
  addOpenAPIFlags(command)
    .option("--mirror <path=Name>", "mirror an argument into a header; repeatable", addMirror)
    .option("--limit <name=value>", "change a limit, as in depth=64; repeatable", addLimit)
    .option("--verbose", VERBOSE_HELP)
    .action(run);
}

async function run(file: string, flags: OpenAPIFlags & CatalogFlags): Promise<void> {
  const json = await openAPICatalog(file, await readText(file), flags);
  const catalog: Catalog = JSON.parse(json);
  // Each message already ends in its pointer.
  const findings = catalog.findings.map((finding) => ({ ...finding, pointer: "" }));
  printCatalog(catalog, findings, flags, json);
}
