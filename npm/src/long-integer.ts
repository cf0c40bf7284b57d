// Integers that a JavaScript number would change, on their way out of JSON text and back into it.

/** Node 20 lacks it. */
export const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };

/**
 * An integer that a JavaScript number would round. It prints and compares as its `value`, and
 * `JSON.stringify` writes every digit.
 */
export class LongInteger {
  readonly value: bigint;

  constructor(value: bigint) {
    this.value = value;
  }

  valueOf(): bigint {
    return this.value;
  }

  toString(): string {
    return this.value.toString();
  }

  /** Where the runtime could only write it rounded, `JSON.stringify` throws over the bigint. */
  toJSON(): unknown {
    return rawJSON ? rawJSON(this.toString()) : this.value;
  }
}

/** Whether `JSON.stringify` can write `value`. Node 20's cannot write a {@link LongInteger}. */
export function canStringify(value: unknown): boolean {
  if (rawJSON || typeof value !== "object" || value === null) return true;
  if (value instanceof Uint8Array) return true;
  return !(value instanceof LongInteger) && Object.values(value).every(canStringify);
}

/** A number keeps any 15 digits. */
const MANY_DIGITS = /[\d.]{16}/;
const LONG_NUMBER = /(?<![\w.+-])-?\d[\d.]{15}[\d.eE+-]*/g;

/** As `JSON.parse`, but an integer whose digits a number would change is a {@link LongInteger}. */
export function parseExactly<T>(json: string): T {
  const value = JSON.parse(json);
  if (!MANY_DIGITS.test(json)) return value;
  const isInString = stringTracker(json);
  const quoted = json.replace(LONG_NUMBER, (token, at) => (isInString(at) ? token : `"${token}"`));
  return quoted === json ? value : (withLongIntegers(value, JSON.parse(quoted)) as T);
}

/** Takes ever later places in `json`. A pattern for a string would overflow the stack on a long one. */
function stringTracker(json: string): (at: number) => boolean {
  let [done, isInString] = [0, false];
  return (at) => {
    for (; done < at; done++) {
      if (json[done] === "\\") done++;
      else if (json[done] === '"') isInString = !isInString;
    }
    return isInString;
  };
}

/** `spelled` has the shape of `value`, with each long number as the text that it was written in. */
function withLongIntegers(value: unknown, spelled: unknown): unknown {
  if (isUnsafe(value) && Number.isFinite(value) && typeof spelled === "string") {
    const exact = integerOf(spelled);
    return exact === undefined || exact === integerOf(String(value))
      ? value
      : new LongInteger(exact);
  }
  if (typeof value === "object" && value !== null) {
    const members = value as Record<string, unknown>;
    for (const key of Object.keys(members)) {
      members[key] = withLongIntegers(members[key], (spelled as Record<string, unknown>)[key]);
    }
  }
  return value;
}

/** The integer that a large JSON number spells, such as `1.5e20`, unless it has a fraction. */
function integerOf(token: string): bigint | undefined {
  const [mantissa = "", exponent = "0"] = token.split(/e/i);
  const [whole = "", fraction = ""] = mantissa.split(".");
  const digits = whole + fraction;
  const length = whole.length + Number(exponent);
  return /[1-9]/.test(digits.slice(length))
    ? undefined
    : BigInt(digits.slice(0, length).padEnd(length, "0"));
}

/** As `JSON.stringify`, but a bigint or a {@link LongInteger} is written in every runtime. */
export function stringifyExactly(value: unknown): string {
  const write = (marker: string): string =>
    JSON.stringify(value, (_key, member: unknown) =>
      typeof member === "bigint" ? `${marker}${member}` : member,
    );
  // Each is written as a string that starts as no other does, and then loses its quotes.
  const unmarked = write("");
  let marker = "#";
  while (unmarked.includes(marker)) marker += marker;
  const [start, ...marked] = write(marker).split(`"${marker}`);
  return start + marked.map((rest) => rest.replace('"', "")).join("");
}

/** Whether `value` holds a number so large that it may have been rounded. `json` is its text. */
export function holdsUnsafeNumber(value: unknown, json: string): boolean {
  if (!/\d{16}|\de\+/.test(json)) return false;
  let isFound = false;
  JSON.stringify(value, (_key, member: unknown) => {
    isFound ||= isUnsafe(member);
    return typeof member === "bigint" ? null : member;
  });
  return isFound;
}

/** Whether to judge the numbers of `value` as doubles. Not if all its long integers are exact ones. */
export function countsAsDoubles(value: unknown, json: string): boolean {
  if (!MANY_DIGITS.test(json)) return true;
  return holdsUnsafeNumber(value, json) || !holdsUnsafeNumber(JSON.parse(json), json);
}

function isUnsafe(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}
