// Schemas and results as plain JavaScript values that still know the digits of their long integers.
//
// A `LongInteger` would not do here: Node 20 cannot stringify one, and other libraries expect a bound
// to be a number. So such an integer is the nearest number, and the object or list around it has a
// hidden `toJSON` that writes the digits.

import { LongInteger, parseExactly, rawJSON } from "./long-integer.js";

type Holder = Record<string, unknown>;

/**
 * The start of a number that may be too long, other than the greatest safe integer, which is a common
 * bound. V8 skips ahead over digits that are written out.
 */
const LONG_NUMBER = /\d\d\d\d\d\d\d\d\d{8}(?<=[:,[]\s*-?\d{16})(?<!9007199254740991(?![\d.eE]))/;

/** The keywords whose values a model may copy into a call, unlike a bound. */
const VALUE_KEYWORDS = ["enum", "const", "default", "examples", "example"];
/** The keywords under which a key is a name, and not a keyword. */
const TABLES = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/** The objects and lists that have a rounded integer, at any depth. */
const holders = new WeakSet<object>();
/** The exact value of each member that was rounded, by the object or list that has it. */
const digitsIn = new WeakMap<object, Map<string, bigint>>();

/** Without `rawJSON`, {@link keepingDigits} has digits written as a string that starts with this. */
let mark: string | undefined;
let isMarking = false;
let marksWritten = 0;

/** As `JSON.parse`, but `JSON.stringify` writes each long integer as it was, if the runtime can. */
export function parseKeepingDigits<T>(json: string): T {
  if (!LONG_NUMBER.test(json)) return JSON.parse(json);
  const value = parseExactly<T>(json);
  hideDigits(value);
  return value;
}

/** What `stringify` writes of `value`, with the hidden digits in every runtime. */
export function keepingDigits<Text extends string | undefined>(
  stringify: (value: unknown) => Text,
  value: unknown,
): Text {
  const [wasMarking, before] = [isMarking, marksWritten];
  isMarking = true;
  try {
    const json = stringify(value);
    if (marksWritten === before) return json;
    return json?.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") as Text;
  } finally {
    isMarking = wasMarking;
  }
}

/** Each schema in `value` that lists a rounded integer. */
export function withRoundedValues(value: unknown, isTable = false): Holder[] {
  if (!holders.has(value as object)) return [];
  const schema = value as Holder;
  const inside = Object.keys(schema)
    .filter((key) => isTable || !VALUE_KEYWORDS.includes(key))
    .flatMap((key) => withRoundedValues(schema[key], !isTable && TABLES.includes(key)));
  return !isTable && roundedKeywords(schema).length > 0 ? [schema, ...inside] : inside;
}

function roundedKeywords(schema: Holder): string[] {
  return VALUE_KEYWORDS.filter(
    (key) => holders.has(schema[key] as object) || digitsOf(schema, key) !== undefined,
  );
}

/**
 * Keeps `JSON.stringify` from saving a wrong value where it cannot write digits. An `enum` or a
 * `const` is saved as JSON text, which `fit` reads back. A default or an example is left out.
 */
export function guardSavedValues(schemas: unknown): void {
  if (rawJSON) return;
  for (const schema of withRoundedValues(schemas)) {
    const saved = (): Holder => {
      const keywords = roundedKeywords(schema);
      const rest = Object.entries(schema).filter(([key]) => !keywords.includes(key));
      if (!keywords.includes("enum") && !keywords.includes("const"))
        return Object.fromEntries(rest);
      const choices = (): string => {
        const exact = withDigits(schema);
        return JSON.stringify("const" in exact ? [exact.const] : exact.enum);
      };
      return { ...Object.fromEntries(rest), enum: keepingDigits(choices, undefined) };
    };
    setToJson(schema, () => (isMarking ? withDigits(schema) : saved()));
  }
}

/** Rounds each `LongInteger` in `value`. Says whether it had any. */
function hideDigits(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const holder = value as Holder;
  let digits: Map<string, bigint> | undefined;
  for (const key of Object.keys(holder)) {
    const member = holder[key];
    if (member instanceof LongInteger) {
      digits ??= new Map();
      digits.set(key, member.value);
      holder[key] = Number(member.value);
    } else if (!hideDigits(member)) {
      continue;
    }
    holders.add(holder);
  }
  if (digits) {
    digitsIn.set(holder, digits);
    setToJson(holder, () => withDigits(holder));
  }
  return holders.has(holder);
}

function setToJson(holder: Holder, toJSON: () => unknown): void {
  const isData = Object.keys(holder).includes("toJSON");
  if (!isData) Object.defineProperty(holder, "toJSON", { value: toJSON, configurable: true });
}

/** The integer that the member `key` was rounded from, unless the user has changed it meanwhile. */
function digitsOf(holder: Holder, key: string): bigint | undefined {
  const digits = digitsIn.get(holder);
  const isSource = (exact: bigint | undefined): boolean => Number(exact) === holder[key];
  if (isSource(digits?.get(key))) return digits?.get(key);
  if (!Array.isArray(holder) || Number.isSafeInteger(holder[key])) return undefined;
  // An item may have been moved.
  const [only, another] = [...(digits?.values() ?? [])].filter(isSource);
  return another === undefined ? only : undefined;
}

function withDigits(holder: Holder): Holder {
  const copy = (Array.isArray(holder) ? [...holder] : { ...holder }) as Holder;
  for (const key of Object.keys(copy)) {
    const exact = typeof copy[key] === "number" ? digitsOf(holder, key) : undefined;
    if (exact !== undefined) copy[key] = written(exact);
  }
  return copy;
}

function written(exact: bigint): unknown {
  if (rawJSON) return rawJSON(String(exact));
  if (!isMarking) return Number(exact);
  marksWritten++;
  mark ??= `digits-${Math.random().toString(36).slice(2)}:`;
  return mark + exact;
}
