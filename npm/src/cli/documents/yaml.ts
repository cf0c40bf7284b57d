// YAML as the JSON that it means, with aliases and merge keys resolved.

import { isAlias, isMap, isScalar, isSeq, parseAllDocuments, type Scalar } from "yaml";
import {
  addMember,
  arrayNode,
  type Node,
  objectNode,
  type Parsed,
  type Span,
  TextFault,
} from "./tree.js";

/** How much JSON the aliases of one file may stand for. A few lines can stand for gigabytes. */
const MAX_ALIASED_MIB = 16;

/** The library takes about a hundred times the text in memory. */
const MAX_TEXT_MIB = 8;

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;

const ADVICE: Record<string, string> = {
  BAD_SCALAR_START: "quote this value or, if this is Markdown, name the file .md",
  BLOCK_AS_IMPLICIT_KEY: "check the indentation, and quote a value that has `: ` in it",
  NON_STRING_KEY: "a key must be plain text, as in JSON",
  RESOURCE_EXHAUSTION: "it nests too deeply",
  TAG_RESOLVE_FAILED: "JSON has no such tag; write the value out",
};

/** Adds the documents in `text` to `parsed`. The text stands at `base` in its file. */
export function parseYaml(text: string, base: number, parsed: Parsed): void {
  if (text.length > MAX_TEXT_MIB * 2 ** 20) {
    throw new TextFault(`it is no JSON, and YAML is read up to ${MAX_TEXT_MIB} MiB`, "give JSON");
  }
  const converter = new Converter(base, parsed);
  // The library's own search for repeated keys is quadratic.
  const options = { intAsBigInt: true, stringKeys: true, uniqueKeys: false, prettyErrors: false };
  // It does not take a lone CR for a line break, as YAML does.
  const documents = parseAllDocuments(text.replace(/\r(?!\n)/g, "\n"), options);
  for (const { contents, errors, warnings } of documents) {
    const fault = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (fault) {
      throw new TextFault(
        "malformed YAML",
        ADVICE[fault.code] ?? fault.message,
        base + fault.pos[0],
      );
    }
    const value = converter.convert(contents, { start: base, end: base });
    if (value.json !== "null") parsed.values.push(value);
  }
}

/** The library's `toJS` would lose places and digits, and reorder numeric keys. */
class Converter {
  readonly #base: number;
  readonly #parsed: Parsed;
  /** An anchor has no value while its own content is being read. */
  readonly #anchors = new Map<string, Node | undefined>();

  constructor(base: number, parsed: Parsed) {
    this.#base = base;
    this.#parsed = parsed;
  }

  /** `near` stands in for the place of a value that is left out. */
  convert(source: unknown, near: Span): Node {
    const { range, anchor } = Object(source) as Pick<Scalar, "range" | "anchor">;
    const span = range ? { start: this.#base + range[0], end: this.#base + range[1] } : near;
    if (isAlias(source)) return { ...this.#resolve(source.source, span), ...span };
    if (anchor) this.#anchors.set(anchor, undefined);
    const node = this.#valueOf(source, span);
    if (anchor) this.#anchors.set(anchor, node);
    return node;
  }

  #valueOf(source: unknown, span: Span): Node {
    if (source === null) return { ...span, json: "null" };
    if (isScalar(source)) return { ...span, json: scalarJson(source, span) };
    if (isSeq(source)) {
      const items = source.items.map((item) => this.convert(item, span));
      return arrayNode(span, items);
    }
    if (!isMap<Scalar>(source)) throw unlikeJson("write a plain list or mapping", span);
    const [members, merged] = [new Map<string, Node>(), new Map<string, Node>()];
    for (const pair of source.items) {
      const { start, end } = this.convert(pair.key, span);
      const key = { name: String(pair.key?.source ?? ""), start, end };
      const value = this.convert(pair.value, key);
      if (key.name !== "<<" || pair.key.type !== "PLAIN") {
        addMember(members, key, value, this.#parsed);
        continue;
      }
      for (const other of value.items ?? [value]) {
        if (!other.members) throw unlikeJson("`<<` takes a mapping or a list of them", key);
        for (const [name, member] of other.members) if (!merged.has(name)) merged.set(name, member);
      }
    }
    return objectNode(span, merged.size > 0 ? new Map([...merged, ...members]) : members);
  }

  #resolve(anchor: string, span: Span): Node {
    const node = this.#anchors.get(anchor);
    if (node === undefined) {
      throw this.#anchors.has(anchor)
        ? unlikeJson(`*${anchor} is inside its own anchor; write recursion with $ref`, span)
        : new TextFault("malformed YAML", `no &${anchor} comes before this alias`, span.start);
    }
    this.#parsed.aliased += node.json.length;
    if (this.#parsed.aliased <= MAX_ALIASED_MIB * 2 ** 20) return node;
    const message = `YAML aliases expand to more than ${MAX_ALIASED_MIB} MiB`;
    throw new TextFault(message, "share schemas with $ref", span.start);
  }
}

function scalarJson({ value, source = "" }: Scalar, span: Span): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw unlikeJson(`${source} is no finite number`, span);
    return JSON_NUMBER.test(source) ? source : String(value);
  }
  // A date, say, stays as it is written.
  return JSON.stringify(value === null || typeof value === "boolean" ? value : source);
}

function unlikeJson(advice: string, { start }: Span): TextFault {
  return new TextFault("YAML that JSON cannot hold", advice, start);
}
