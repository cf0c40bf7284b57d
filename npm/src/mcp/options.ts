import { ToolshapeError } from "../error.js";
import {
  createFilter,
  type Filter,
  type FilterOptions,
  type FilterOutcome,
  type RefusalReport,
} from "../filter.js";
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

/** A filter for one connection. */
export function openFilter(options: AdapterOptions<string>): Filter {
  const { filter, onFindings, onRepairs, onRefusal, maxRequestBodySize, ...fitting } = options;
  // The core names an unknown option, but a function never reaches it.
  const isHook = ([name, value]: [string, unknown]): boolean =>
    typeof value === "function" && name !== "search";
  const [hook] = Object.entries(fitting).find(isHook) ?? [];
  if (hook !== undefined) {
    const message = `unknown hook \`${hook}\`; the hooks are onFindings, onRepairs and onRefusal`;
    throw new ToolshapeError("invalid-option", message);
  }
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
  if (hook === undefined) return;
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
