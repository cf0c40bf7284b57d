import type { Limits } from "./types.js";

/** The name of a built-in target. `targets()` has them all. */
export type TargetName =
  | "mcp"
  | "portable"
  | "openai"
  | "openai-strict"
  | "azure-openai"
  | "anthropic"
  | "anthropic-strict"
  | "gemini"
  | "gemini-json"
  | "vertex"
  | "bedrock"
  | "xai"
  | "moonshot"
  | "mistral"
  | "llama-cpp"
  | "vllm"
  | "ollama"
  | "codex";

/** A profile or a list of targets, as JSON. */
type TargetJson = `${string}{${string}` | `${string}[${string}`;

/** `Given`, unless it is a literal. The compiler cannot judge such text, so the call does. */
type KnownAtRunTime<Given extends string> = Given extends unknown
  ? Record<never, never> extends Record<Given, unknown>
    ? Given
    : never
  : never;

type OneTarget<Given extends string> =
  TargetName | TargetJson | KnownAtRunTime<Given> | Profile<Given>;

/** What a vendor or a host accepts, as data. docs/reference/formats.md describes it. */
export interface Profile<Given extends string = never> {
  /** The format of the profile: 1. */
  version: number;
  /** Default: `"custom"`. */
  name?: string;
  summary?: string;
  /** The target whose rules come first. */
  extends?: Target<Given>;
  /** The names of inherited rules that no longer hold. */
  lift?: readonly string[];
  /** Keywords that inherited rules no longer refuse. */
  allow?: readonly string[];
  /** Keywords of a vendor's own that it names. Those that start with `x-` need no entry. */
  customKeywords?: readonly string[];
  rules?: readonly {
    /** A rule's name, or its name and setting, as in `{ "max-levels": 5 }`. */
    rule: string | { readonly [name: string]: unknown };
    [evidence: string]: unknown;
  }[];
  [field: string]: unknown;
}

/**
 * A list means what all of its targets accept.
 *
 * A name that is written out must be a {@link TargetName}. Functions also take a `string`, such as
 * one from the environment. To hold one in a variable of this type, write `Target<string>`;
 * `Profile` and each type of options take the same argument.
 */
export type Target<Given extends string = never> = OneTarget<Given> | readonly OneTarget<Given>[];

/** How "X or null" is written. */
export type Nullable =
  /** `anyOf: [X, {type: "null"}]` */
  | "any-of"
  /** `type: [X, "null"]` */
  | "type-array"
  /** `nullable: true` */
  | "keyword"
  /** Only X is advertised. */
  | "omit";

export interface FitOptions<Given extends string = never> {
  /** A target's name, a profile, or a list of either. Default: `"portable"`. */
  target?: Target<Given> | undefined;
  /** How null is written: `any-of`, `type-array`, `keyword` or `omit`. Default: the target's. */
  nullable?: Nullable | undefined;
  /** Repairs a model's common slips, such as a number sent as text. Default: true. */
  repair?: boolean | undefined;
  /** Validates each call. Turn it off to leave that to the server. Default: true. */
  validate?: boolean | undefined;
  /** Fills declared defaults into calls. Default: false. */
  applyDefaults?: boolean | undefined;
  /** Enforces `format`. Default: false. */
  assertFormats?: boolean | undefined;
  /** Keeps `x-mcp-header` on a `number`, which MCP forbids. Default: false. */
  numberHeaders?: boolean | undefined;
  /** What the host puts before each tool's name, or its length. */
  namePrefix?: string | number | undefined;
  /** The most bytes in one fitted schema, or 0 for no limit. Default: the target's. */
  maxBytes?: number | undefined;
  limits?: Limits | undefined;
}

export interface DeclarationOptions {
  /** OpenAI's Chat Completions form in place of the Responses form. Default: false. */
  chatCompletions?: boolean | undefined;
}
