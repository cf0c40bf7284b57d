// Finds the JSON or YAML inside an HTTP response, an event stream or Markdown. What is around it is
// blanked or cut off, so that offsets stay those of the file. Parsers for these give no offsets.

/** A part of a file's text, and where it starts. */
export interface Block {
  text: string;
  start: number;
  /** What the wrapper says that it is. */
  syntax?: "json" | "yaml" | undefined;
}

const LINE = /([^\r\n]*)(?:\r\n?|\n|$)/g;
const EVENT_FIELD = /^(?:(?:event|data|id|retry)?(?::|$))/;
const QUOTE_MARKS = /^[ \t]*>[ \t>]*/gm;
const FENCE = /^[\s>]*(`{3,}|~{3,})\s*([\w-]*)/;
const YAML = /^ya?ml$/i;

const blanked = (text: string): string => text.replace(/[^\r\n]/g, " ");

/** As `curl -i` saves it, with one head for each redirect. */
export function afterHttpHeads(text: string): Block {
  let start = 0;
  while (/^HTTP\/[\d.]+ \d{3}/.test(text.slice(start, start + 20))) {
    const gap = /\r?\n\r?\n|$/.exec(text.slice(start)) as RegExpExecArray;
    start += gap.index + gap[0].length;
  }
  return { text: text.slice(start), start };
}

/** The data of the events that carry JSON, or `undefined` if `block` is no event stream. */
export function eventsIn({ text, start }: Block): Block[] | undefined {
  if (!/^(data|event):/m.test(text)) return undefined;
  const events: Block[] = [];
  let event: Block | undefined;
  for (const { 0: whole, 1: line = "", index } of text.matchAll(LINE)) {
    if (!EVENT_FIELD.test(line.trimEnd())) return undefined;
    if (line.trim() === "") {
      event = undefined;
      continue;
    }
    if (event === undefined) {
      event = { text: "", start: start + index, syntax: "json" };
      events.push(event);
    }
    event.text += line.startsWith("data:") ? blanked("data:") + whole.slice(5) : blanked(whole);
  }
  // Others are such as `[DONE]`, or the path in an `endpoint` event.
  return events.filter((it) => /^\s*(\[\s*)?\{/.test(it.text));
}

interface Fence {
  marks: string;
  indent: number;
  language: string;
  /** It is inside a block quote. */
  isQuoted: boolean;
  /** Where the next line starts. */
  end: number;
}

/** The code blocks that may be JSON or YAML. */
export function fencesIn({ text, start }: Block): Block[] {
  const blocks: Block[] = [];
  const add = ({ language, isQuoted, end }: Fence, until: number): void => {
    const lines = text.slice(end, until);
    const code = isQuoted ? lines.replace(QUOTE_MARKS, blanked) : lines;
    const isJson = /^(nd)?json/i.test(language) || /^\s*[{[]/.test(code);
    const syntax = YAML.test(language) ? "yaml" : isJson ? "json" : undefined;
    if (syntax || !language) blocks.push({ text: code, start: start + end, syntax });
  };
  let open: Fence | undefined;
  for (const { 0: whole, 1: line = "", index } of text.matchAll(LINE)) {
    const [, marks, language = ""] = FENCE.exec(line) ?? [];
    if (marks === undefined) continue;
    const indent = line.indexOf(marks);
    const isQuoted = line.slice(0, indent).includes(">");
    if (open === undefined) {
      const isInSentence = line.includes("`", indent + marks.length);
      if (!isInSentence) open = { marks, indent, language, isQuoted, end: index + whole.length };
    } else if (line.slice(indent).trim() === marks && marks.startsWith(open.marks)) {
      if (isQuoted !== open.isQuoted) continue;
      // One that is indented further in YAML belongs to a description.
      if (indent > open.indent && YAML.test(open.language)) continue;
      add(open, index);
      open = undefined;
    }
  }
  if (open) add(open, text.length);
  return blocks;
}
