import { ToolshapeError } from "../error.js";
import {
  createFilter,
  FILTER_OPTIONS,
  type Filter,
  type FilterOptions,
  type FilterOutcome,
  type RefusalReport,
} from "../filter.js";
import { demand, knownOptions, type OptionKinds } from "../option-names.js";
import type { Finding } from "../types.js";

/** What a hook throws is written to `console.error`, and the message goes on. */
export interface Hooks {
  /** Gets the findings for each list of tools. Default: errors go to `console.error`. */
  onFindings?: ((findings: Finding[]) => void) | undefined;
  /** Gets the repairs of each accepted call. */
  onRepairs?: ((repairs: Finding[]) => void) | undefined;
  /** Gets each call that did not reach the server. */
  onRefusal?: ((refusal: RefusalReport) => void) | undefined;
}

export interface AdapterOptions<Given extends string = never> extends FilterOptions<Given>, Hooks {
  /** A shared `createFilter()`, in place of the options of `fit`. All callers see its tools. */
  filter?: Filter | undefined;
  /** For `createMcpHandler`: the most bytes in a request. Default: 4 MiB, as in the SDK. */
  maxRequestBodySize?: number | undefined;
}

export const HOOKS: OptionKinds<Hooks> = {
  onFindings: "function",
  onRepairs: "function",
  onRefusal: "function",
};

const OPTIONS: OptionKinds<AdapterOptions> = {
  ...FILTER_OPTIONS,
  ...HOOKS,
  filter: "other",
  maxRequestBodySize: "other",
};

export function adapterOptions(given: AdapterOptions<string>): AdapterOptions<string> {
  const options = knownOptions(given, OPTIONS);
  const { filter, maxRequestBodySize: bytes = 0 } = options;
  const isFilter = filter === undefined || typeof filter?.fork === "function";
  demand(isFilter, "filter", "what `createFilter` returns");
  demand(typeof bytes === "number" && bytes >= 0, "maxRequestBodySize", "a number of bytes");
  return options;
}

/** A filter for one connection. */
export function openFilter(options: AdapterOptions<string>): Filter {
  const { filter, onFindings, onRepairs, onRefusal, maxRequestBodySize, ...fitting } = options;
  if (filter === undefined) return createFilter(fitting);
  const [stray] = Object.entries(fitting).find(([, value]) => value !== undefined) ?? [];
  if (stray === undefined) return filter.fork();
  const message = `option \`${stray}\` has no effect beside \`filter\`; give it to createFilter`;
  throw new ToolshapeError("invalid-option", message);
}

export function report({ findings, deliveries }: FilterOutcome<unknown>, hooks: Hooks): void {
  reportFindings(findings, hooks);
  for (const { repairs, refusal } of deliveries) {
    if (repairs.length > 0) notify(hooks.onRepairs, repairs);
    if (refusal !== undefined) notify(hooks.onRefusal, refusal);
  }
}

export function reportFindings(findings: Finding[], hooks: Hooks): void {
  if (findings.length > 0) notify(hooks.onFindings ?? logErrors, findings);
}

export function notify<News>(hook: ((news: News) => unknown) | undefined, news: News): void {
  if (!hook) return;
  // The hook runs at once, and the promise catches what an async one throws too.
  new Promise((resolve) => resolve(hook(news))).catch((error) => {
    console.error("toolshape: a hook failed:", error);
  });
}

function logErrors(findings: Finding[]): void {
  for (const { grade, code, tool, message } of findings) {
    if (grade === "error") console.error(`toolshape: error[${code}] ${tool}: ${message}`);
  }
}
