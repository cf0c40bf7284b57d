// A schema library's own validator, which checks what its JSON Schema cannot say, such as `refine`.

import type { CallError, RefusedCall } from "./toolset.js";

/** What a schema library has under https://standardschema.dev. */
interface Library {
  validate?(value: unknown): Verdict | Promise<Verdict>;
}

interface Verdict {
  value?: unknown;
  issues?: readonly Issue[] | undefined;
}

interface Issue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined;
}

/** Nothing, unless `schema` is a library's. */
export function askLibrary(
  schema: unknown,
  value: unknown,
): Verdict | Promise<Verdict> | undefined {
  return (schema as { "~standard"?: Library })["~standard"]?.validate?.(value);
}

export function refused(issues: readonly Issue[]): RefusedCall {
  const errors = Array.from(issues, ({ message, path = [] }): CallError => {
    const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step));
    const token = (key: PropertyKey): string =>
      String(key).replaceAll("~", "~0").replaceAll("/", "~1");
    return {
      path: `$${keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("")}`,
      pointer: keys.map((key) => `/${token(key)}`).join(""),
      keyword: "validate",
      message,
      params: {},
    };
  });
  const lines = errors.map(({ path, message }) => `${path}: ${message}`);
  const text = `Input validation error: ${lines.join("\n")}`;
  return { ok: false, errors, result: { content: [{ type: "text", text }], isError: true } };
}
