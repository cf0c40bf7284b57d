// A JSON value that remembers where each part of it stands in the user's file.

/** Offsets into the file's text. */
export interface Span {
  start: number;
  end: number;
}

/** The span of an object's member is that of its key. */
export interface Node extends Span {
  /** Numbers are spelled as in the file, so none loses a digit. */
  json: string;
  members?: Map<string, Node>;
  items?: Node[];
}

export interface Key extends Span {
  name: string;
}

/** What a parser makes of a text. */
export interface Parsed {
  values: Node[];
  /** The keys that their object already had. */
  repeats: Key[];
  /** How much JSON the aliases of YAML have stood for. */
  aliased: number;
}

/** The text cannot be read. `advice` follows the message and the place. */
export class TextFault extends Error {
  readonly offset: number | undefined;
  readonly advice: string;

  constructor(message: string, advice: string, offset?: number) {
    super(message);
    this.advice = advice;
    this.offset = offset;
  }
}

export function objectNode({ start, end }: Span, members: Map<string, Node>): Node {
  const parts = Array.from(members, ([name, { json }]) => `${JSON.stringify(name)}:${json}`);
  return { start, end, json: `{${joined(parts)}}`, members };
}

export function arrayNode({ start, end }: Span, items: Node[]): Node {
  return { start, end, json: `[${joined(items.map(({ json }) => json))}]`, items };
}

/** Unlike `join`, adding strings does not copy them at every level of the tree. */
function joined(parts: string[]): string {
  return parts.reduce((all, part) => (all ? `${all},${part}` : part), "");
}

/** Of two members with one name the last counts, as in `JSON.parse`. */
export function addMember(members: Map<string, Node>, key: Key, value: Node, to: Parsed): void {
  if (members.has(key.name)) to.repeats.push(key);
  members.set(key.name, { ...value, start: key.start, end: key.end });
}

/** A part of one line. Lines and columns count from 1, and `endColumn` is past its end. */
export interface Region {
  line: number;
  column: number;
  endColumn: number;
}

/** Gives the first line of any span of `text`. Columns count UTF-16 units, as editors do. */
export function regionsIn(text: string): (span: Span) => Region {
  const [starts, ends] = [[0], [] as number[]];
  for (const { 0: lineBreak, index } of text.matchAll(/\r\n?|\n/g)) {
    ends.push(index);
    starts.push(index + lineBreak.length);
  }
  return ({ start, end }) => {
    let [line, after] = [0, starts.length];
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if ((starts[middle] ?? 0) <= start) line = middle;
      else after = middle;
    }
    const column = start - (starts[line] ?? 0) + 1;
    const length = Math.min(end, ends[line] ?? text.length) - start;
    return { line: line + 1, column, endColumn: column + Math.max(length, 1) };
  };
}
