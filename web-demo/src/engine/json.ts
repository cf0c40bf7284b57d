import { applyEdits, format, printParseErrorCode, visit } from "jsonc-parser";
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

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}

/** Works on the text, so that long integers keep their digits. */
export function indent(json: string): string {
  return applyEdits(json, format(json, undefined, { tabSize: 2, insertSpaces: true, eol: "\n" }));
}

export function pathOfPointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}
