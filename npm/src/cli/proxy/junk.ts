// Finds messages in a line that is not JSON. A server that prints without a newline, as a progress
// bar does, joins that text to the message that it writes next.

import type { Id } from "../../mcp/rpc.js";
import { MAX_LINE_BYTES } from "./lines.js";
import { readMessage } from "./messages.js";

const MESSAGE_START = /\{\s*"(?:jsonrpc|id|result|error|method|params)"\s*:/g;
/** A false start may cost a scan of the whole line, so they get this many scans in all. */
const MAX_SCANS = 16;
/** A shorter line is given as much work as one of this length. */
const SHORT_LINE = 65_536;

const VERSION = /"jsonrpc"\s*:\s*"2\.0"/.source;
const ID = /"id"\s*:\s*(-?\d+|"[^"\\]{0,256}")/.source;
const ID_BESIDE_VERSION = new RegExp(`${VERSION}\\s*,\\s*${ID}|${ID}\\s*,\\s*${VERSION}`);

/** The text of each whole message in the line. */
export function messagesIn(line: string): string[] {
  const messages: string[] = [];
  let searchedTo = 0;
  let budget = MAX_SCANS * Math.max(line.length, SHORT_LINE);
  for (const { index } of line.matchAll(MESSAGE_START)) {
    if (index < searchedTo) continue;
    const text = objectAt(line, index);
    if (readMessage(text).jsonrpc === "2.0") {
      messages.push(text);
      searchedTo = index + text.length;
    } else {
      budget -= text.length || line.length - index;
      if (budget < 0) break;
    }
  }
  return messages;
}

/** The id of a response that other output has broken into. */
export function idOfBrokenResponse(line: string): Id | undefined {
  const [, after, before] = ID_BESIDE_VERSION.exec(line) ?? [];
  const id = after ?? before;
  if (id === undefined || /"method"\s*:/.test(line)) return undefined;
  return readMessage(`{"id":${id}}`).id ?? undefined;
}

/** The text from the brace at `start` to the one that closes it, or nothing. */
function objectAt(line: string, start: number): string {
  const rest = line.slice(start);
  let depth = 0;
  let isInString = false;
  for (const { 0: token, index } of rest.matchAll(/\\.|["{}]/g)) {
    if (token === '"') isInString = !isInString;
    if (isInString) continue;
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) return rest.slice(0, index + 1);
  }
  return "";
}

/** Joins the lines of an object that was printed with indentation. */
export class IndentedObjects {
  #lines: string[] = [];
  #length = 0;

  /** Takes each line that is no message, and gives the object that it closes, if it does. */
  closedBy(line: string): string | undefined {
    const bare = line.trimEnd();
    if (bare === "{") [this.#lines, this.#length] = [[], 0];
    else if (this.#lines.length === 0) return undefined;
    this.#lines.push(bare);
    this.#length += bare.length;
    if (bare !== "}" && this.#length <= MAX_LINE_BYTES) return undefined;
    return this.#lines.splice(0).join("");
  }
}
