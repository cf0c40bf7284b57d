// Refuses an option that an entry does not take. The core cannot: it never sees a function, and does
// not know the options that only JavaScript reads.

import { ToolshapeError } from "./error.js";
import type { DeclarationOptions, FitOptions } from "./options.js";

/** `json` goes to the core, which checks it. The entry itself checks what is `other`. */
type Kind = "json" | "function" | "other";

/** Every option of a type. The compiler keeps the two in step. */
export type OptionKinds<Options> = Readonly<Record<keyof Options, Kind>>;

export const FIT_OPTIONS: OptionKinds<FitOptions> = {
  target: "json",
  nullable: "json",
  validate: "json",
  repair: "json",
  numberHeaders: "json",
  applyDefaults: "json",
  assertFormats: "json",
  namePrefix: "json",
  maxBytes: "json",
  limits: "json",
};

export const DECLARATION_OPTIONS: OptionKinds<DeclarationOptions> = { chatCompletions: "json" };

/** Gives `options` back, or none in place of null. One that is `undefined` counts as absent. */
export function knownOptions<Options extends object>(
  options: Options | undefined,
  kinds: OptionKinds<Options>,
): Options {
  if (options === undefined || options === null) return {} as Options;
  if (typeof options !== "object" || Array.isArray(options)) {
    throw new ToolshapeError("invalid-option", "the options must be an object, with each by name");
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(kinds, name)) throw unknownOption(name, Object.keys(kinds));
    const kind = kinds[name as keyof Options];
    if (kind === "function") demandHook(value, name);
    if (kind === "json") demand(!holdsFunction(value), name, "data, without any function");
  }
  return options;
}

/** For an object that may have members of the user's own: refuses only what is named like a hook. */
export function refuseUnknownHooks(members: object, known: string[]): void {
  for (const [name, value] of Object.entries(members)) {
    const isHook = typeof value === "function" && name.startsWith("on");
    if (isHook && !known.includes(name)) throw unknownOption(name, known);
  }
}

/** In the words that the core has for a member of an option. */
function unknownOption(name: string, known: string[]): ToolshapeError {
  const message = `options: unknown field \`${name}\`, expected one of \`${known.join("`, `")}\``;
  return new ToolshapeError("invalid-option", message);
}

export function demand(holds: boolean, option: string, expected: string): void {
  if (holds) return;
  throw new ToolshapeError("invalid-option", `option \`${option}\` must be ${expected}`);
}

/** Null stands for no hook, as in `verbose ? log : null`. */
export function demandHook(hook: unknown, option: string): void {
  demand(hook === undefined || hook === null || typeof hook === "function", option, "a function");
}

/** It looks one level down, as into `limits`, and so not through a whole document. */
function holdsFunction(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "function";
  return !("toJSON" in value) && Object.values(value).some((it) => typeof it === "function");
}
