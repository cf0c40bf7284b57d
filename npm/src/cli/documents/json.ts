// JSON with comments and trailing commas, and several values in a row, as in JSON Lines.

import { printParseErrorCode, visit } from "jsonc-parser";
import {
  addMember,
  arrayNode,
  type Key,
  type Node,
  objectNode,
  type Parsed,
  type Span,
  TextFault,
} from "./tree.js";

const CAUSES: Record<string, string> = {
  CloseBraceExpected: "`}` is missing",
  CloseBracketExpected: "`]` is missing",
  ColonExpected: "a colon is missing after the key",
  CommaExpected: "a comma or a closing bracket is missing before this",
  InvalidCharacter: "this string has a tab or another control character; escape it, as in \\t",
  InvalidEscapeCharacter: "this string has an unknown escape; write a backslash as \\\\",
  InvalidUnicode: "this string has \\u without four hex digits",
  PropertyNameExpected: "a key in double quotes is missing",
  UnexpectedEndOfComment: "this comment is not closed with */",
  UnexpectedEndOfNumber: "this number lacks its last digits",
  UnexpectedEndOfString: "this string is not closed on its line; write a line break as \\n",
  ValueExpected: "a value is missing",
};

/** What text that is no token of JSON's most likely is. */
const STRAYS: [RegExp, string][] = [
  [/^(<{7}|={7}|>{7})/, "this is a merge conflict; resolve it"],
  [/^(\.\.\.|…)/, "something was left out here; give the whole list"],
  [/^[“”‘’]/, 'this is a typographic quote; write "'],
  [/^\s/, "this is a no-break or other unusual space; write a plain one"],
  [/^(NaN|-?Infinity)\b/, "JSON has no NaN or Infinity; leave the keyword out"],
  [/^#/, "a comment in JSON starts with //; if this is YAML, name the file .yaml"],
  [
    /^('|(True|False|None|undefined)\b|[\w$]+\s*:)/,
    "this is Python's or JavaScript's notation; write the file with json.dumps or JSON.stringify",
  ],
];

type Open = { start: number } & ({ items: Node[] } | { members: Map<string, Node>; key?: Key });

/** Adds the values in `text` to `parsed`. The text stands at `base` in its file. */
export function parseJson(text: string, base: number, parsed: Parsed): void {
  for (let done = 0; done < text.length; ) {
    done += parseFirst(text.slice(done), base + done, parsed);
  }
}

/** Returns the offset of the next value. */
function parseFirst(text: string, base: number, parsed: Parsed): number {
  const open: Open[] = [];
  let next = text.length;
  const span = (offset: number, length: number): Span => ({
    start: base + offset,
    end: base + offset + length,
  });
  const add = (node: Node): void => {
    const parent = open.at(-1) ?? { items: parsed.values };
    if ("items" in parent) parent.items.push(node);
    else if (parent.key) addMember(parent.members, parent.key, node, parsed);
  };
  const close = (offset: number): void => {
    const closed = open.pop() as Open;
    const whole = { start: closed.start, end: base + offset + 1 };
    add("items" in closed ? arrayNode(whole, closed.items) : objectNode(whole, closed.members));
  };
  const fail = (cause: string, offset: number): never => {
    throw new TextFault("malformed JSON", cause, base + offset);
  };
  visit(
    text,
    {
      onObjectBegin: (offset) => void open.push({ start: base + offset, members: new Map() }),
      onArrayBegin: (offset) => void open.push({ start: base + offset, items: [] }),
      onObjectEnd: close,
      onArrayEnd: close,
      onObjectProperty(name, offset, length) {
        Object.assign(open.at(-1) as Open, { key: { name, ...span(offset, length) } });
      },
      onLiteralValue(value, offset, length) {
        if (open.length === 0) fail("this is outside any object or list; remove it", offset);
        if (value === Infinity || value === -Infinity) fail("this number is too large", offset);
        add({ ...span(offset, length), json: text.slice(offset, offset + length) });
      },
      onError(error, offset) {
        const code = printParseErrorCode(error);
        if (code === "EndOfFileExpected") next = offset;
        else fail(causeOf(code, text.slice(offset), open.length > 0), offset);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return next;
}

function causeOf(code: string, rest: string, isInside: boolean): string {
  if (rest === "" || (code === "UnexpectedEndOfString" && !/[\r\n]/.test(rest.trimEnd()))) {
    return "the text ends too soon, so it may have been cut off; save all of it";
  }
  if (!isInside && rest.startsWith(",")) return "put values with commas between them into [ ]";
  if (!isInside && /^[\]}]/.test(rest)) return "this bracket closes nothing; remove it";
  const stray = STRAYS.find(([sign]) => sign.test(rest.slice(0, 200)));
  const otherwise = isInside
    ? "this is not JSON; put a string in double quotes"
    : "this is not JSON; remove it, and send a server's log to standard error";
  return CAUSES[code] ?? (isInside ? stray?.[1] : undefined) ?? otherwise;
}
