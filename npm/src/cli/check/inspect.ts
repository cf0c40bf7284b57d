// Checks one file, or one server's list, against each target.

import { entriesOf } from "../../entries.js";
import { ToolshapeError } from "../../error.js";
import type { FitOptions } from "../../options.js";
import { check } from "../../toolset.js";
import type { Finding } from "../../types.js";
import type { Cost } from "../costs.js";
import type { Document } from "../documents/document.js";
import type { Region } from "../documents/tree.js";
import { isFolder } from "../folders.js";
import { naming, readDocument } from "../input.js";
import { UsageError } from "../output.js";
import { locator } from "./locate.js";

/** `file` is missing for standard input, and `region` too for a live server. */
export interface Placed extends Finding {
  file?: string | undefined;
  region?: Region | undefined;
}

export interface Report {
  target: string;
  findings: Placed[];
}

export interface Inspection {
  file?: string | undefined;
  /** One for each target. */
  reports: Report[];
  costs: Cost[];
}

export interface Settings {
  options: FitOptions;
  /** Counting tokens loads the tokenizer, and fits every tool. */
  withCosts: boolean;
}

export async function inspectServer(tools: string, settings: Settings): Promise<Inspection> {
  return { reports: reportsOn(tools, settings.options), costs: await costsIn(tools, settings) };
}

/** `file` is what to call `path`. A file that cannot be read gives the reason as a finding. */
export async function inspectFile(
  path: string,
  file: string | undefined,
  settings: Settings,
): Promise<Inspection | Placed> {
  try {
    if (path !== "-" && (await isFolder(path))) {
      throw new UsageError(`the folder ${path} has no JSON or YAML file`);
    }
    const document = await readDocument(path, file);
    const reports = naming(file ?? path, () => reportsOn(document.json, settings.options));
    await place(reports, document, file, settings.options);
    return { file, reports, costs: await costsIn(document.json, settings) };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const { line = 1, column = 1 } =
      (error.cause instanceof ToolshapeError && error.cause.location) || {};
    return {
      tool: "",
      code: "input-unreadable",
      pointer: "",
      message: error.message,
      grade: "error",
      file,
      region: { line, column, endColumn: column + 1 },
    };
  }
}

function reportsOn(tools: string, options: FitOptions): Report[] {
  return [options.target ?? []].flat().map((target) => ({
    findings: check(tools, { ...options, target }),
    target: typeof target === "string" ? target : (target.name ?? "custom"),
  }));
}

/** Gives each finding its place, and adds those about the text itself. */
async function place(
  reports: Report[],
  document: Document,
  file: string | undefined,
  { limits }: FitOptions,
): Promise<void> {
  const aboutText = document.warnings.map(({ location, ...warning }) => ({
    ...warning,
    file,
    region: location && { ...location, endColumn: location.column + 1 },
  }));
  const locate = reports.some(({ findings }) => findings.length > 0)
    ? await locator(document, entriesOf(document.json, limits))
    : () => [];
  for (const report of reports) {
    const regions = locate(report.findings);
    const placed = report.findings.map((it, index) => ({ ...it, file, region: regions[index] }));
    report.findings = [...aboutText, ...placed];
  }
}

async function costsIn(tools: string, { options, withCosts }: Settings): Promise<Cost[]> {
  if (!withCosts) return [];
  const { costsOf } = await import("../costs.js");
  return costsOf(tools, entriesOf(tools, options.limits), options);
}
