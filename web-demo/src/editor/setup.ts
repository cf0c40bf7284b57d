// What every editor is made of. Its colours are in styles/editor.css.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { LANGUAGES, type LanguageName } from "./languages";
import { spotlightField } from "./places";
import { wrapping } from "./wrapping";

export function basics(language: LanguageName, label: string): Extension {
  return [
    LANGUAGES[language],
    syntaxHighlighting(classHighlighter),
    wrapping,
    spotlightField,
    search({ top: true }),
    keymap.of(searchKeymap),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

/** Tab is left unbound, so that it moves on to the next control. */
export const editable: Extension = [
  history(),
  closeBrackets(),
  bracketMatching(),
  indentOnInput(),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
  // A dropped file is opened by the page, not inserted at the cursor.
  EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) }),
];

export const readOnly: Extension = EditorState.readOnly.of(true);
