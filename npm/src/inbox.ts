// Writes a document straight into wasm memory. `wasm/src/inbox.rs` is the other side.

import { engine, type Wasm } from "./engine.js";

const LEAST_CAPACITY = 1 << 16;

const [OPENING, COMMA, CLOSING] = [0x5b, 0x2c, 0x5d];

const encoder = new TextEncoder();
let view: Uint8Array = new Uint8Array();
let viewedInstance = 0;

/** Returns the length in bytes, to pass to the next wasm function. */
export function post(wasm: Wasm, json: string): number {
  const text = json.isWellFormed() ? json : withSurrogatesEscaped(json);
  reserve(wasm, text.length);
  const { read, written } = encoder.encodeInto(text, view);
  if (read === text.length) return written;

  // No UTF-16 unit takes more than three bytes.
  view = wasm.inbox(written + 3 * (text.length - read));
  return encoder.encodeInto(text, view).written;
}

/** As {@link post}, for the JSON list of `items`, which `JSON.stringify` wrote. */
export function postList(wasm: Wasm, items: string[]): number {
  reserve(
    wasm,
    items.reduce((length, item) => length + item.length + 1, 2),
  );
  let length = 0;
  view[length++] = OPENING;
  for (const item of items) {
    if (length > 1) view[length++] = COMMA;
    const { read, written } = encoder.encodeInto(item, view.subarray(length, -2));
    // So much of it is not ASCII that the room has run out.
    if (read < item.length) return post(wasm, `[${items}]`);
    length += written;
  }
  view[length++] = CLOSING;
  return length;
}

function reserve(wasm: Wasm, length: number): void {
  // The view is empty once memory has grown.
  if (view.length <= length || viewedInstance !== engine.instanceNumber) {
    view = wasm.inbox(LEAST_CAPACITY + length);
    viewedInstance = engine.instanceNumber;
  }
}

/** Encoding would make a lone surrogate U+FFFD. As an escape it reaches the core, which decides. */
function withSurrogatesEscaped(json: string): string {
  return json.replace(/\\.|\p{Surrogate}/gsu, (found) =>
    found[0] === "\\" ? found : JSON.stringify(found).slice(1, -1),
  );
}
