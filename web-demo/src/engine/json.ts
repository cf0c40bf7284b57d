import {
  applyEdits,
  findNodeAtLocation,
  format,
  type Node,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import type { Problem } from "./types";

const REMEDIES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "this is no JSON value; text goes in double quotes",
  PropertyNameExpected: "expected a name in double quotes, or one comma fewer",
  ValueExpected: "expected a value",
  ColonExpected: "expected `:`",
  CommaExpected: "expected `,` before this",
  CloseBraceExpected: "expected `}`",
  CloseBracketExpected: "expected `]`",
  EndOfFileExpected: "expected the end of the text",
  InvalidCommentToken: "JSON has no comments",
  UnexpectedEndOfString: "the string has no closing quote",
};

/** The first fault in a JSON text. Browsers do not reliably say where `JSON.parse` failed. */
export function syntaxError(file: string, text: string): Problem | undefined {
  let first: Problem | undefined;
  try {
    visit(
      text,
      {
        onError(code, offset, _length, line, unit) {
          const remedy = REMEDIES[printParseErrorCode(code)] ?? "this value is misspelled";
          const column = Array.from(text.slice(offset - unit, offset)).length + 1;
          const place = { file, line: line + 1, column };
          first = { severity: "error", message: `Malformed JSON: ${remedy}.`, place };
          throw first;
        },
      },
      { disallowComments: true },
    );
  } catch {
    // Stopped at the first fault, or by nesting too deep to follow.
  }
  return first;
}

/** Lays out text that may be malformed, and changes nothing but white space. */
export function tidy(json: string): string {
  return applyEdits(json, format(json, undefined, { tabSize: 2, insertSpaces: true, eol: "\n" }));
}

// The rest take well-formed JSON, and work on its text so that long integers keep their digits.

export function memberText(json: string, key: string): string | undefined {
  const node = findNodeAtLocation(parseTree(json) as Node, [key]);
  return node && textOf(json, node);
}

export function itemTexts(json: string): string[] {
  return parseTree(json)?.children?.map((node) => textOf(json, node)) ?? [];
}

/** Indents it, but keeps a value on one line if that line is no longer than `width`. */
export function compact(json: string, width: number): string {
  const oneLine = (node: Node): string => {
    const parts = node.children?.map(oneLine);
    if (!parts) return textOf(json, node);
    if (node.type === "property") return parts.join(": ");
    return node.type === "array" ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
  };
  const write = (node: Node, margin: string, taken: number): string => {
    const [first, second] = node.children ?? [];
    if (!first) return textOf(json, node);
    if (node.type === "property" && second) {
      return `${textOf(json, first)}: ${write(second, margin, taken + first.length + 2)}`;
    }
    const room = width - margin.length - taken;
    const line = node.length <= room ? oneLine(node) : undefined;
    if (line !== undefined && line.length <= room) return line;
    const inner = `${margin}  `;
    const lines = node.children?.map((it) => inner + write(it, inner, 1)).join(",\n");
    return node.type === "array" ? `[\n${lines}\n${margin}]` : `{\n${lines}\n${margin}}`;
  };
  return write(parseTree(json) as Node, "", 0);
}

function textOf(json: string, { offset, length }: Node): string {
  return json.slice(offset, offset + length);
}

export function pathOfPointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}
