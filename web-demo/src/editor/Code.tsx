import { classHighlighter, highlightCode } from "@lezer/highlight";
import type { ComponentChild, JSX } from "preact";
import { LANGUAGES, type LanguageName } from "./languages";

/** Longer text is shown plain, since each token is an element. */
const MAX_COLOURED_LENGTH = 20_000;

/** A block of text in the editors' colours. */
export function Code({ text, language }: { text: string; language?: LanguageName }): JSX.Element {
  if (!language || text.length > MAX_COLOURED_LENGTH) return <pre class="code">{text}</pre>;
  const parts: ComponentChild[] = [];
  highlightCode(
    text,
    LANGUAGES[language].parser.parse(text),
    classHighlighter,
    (token, classes) => parts.push(classes ? <span class={classes}>{token}</span> : token),
    () => parts.push("\n"),
  );
  return <pre class="code">{parts}</pre>;
}
