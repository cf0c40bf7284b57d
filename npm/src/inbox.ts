// Writes a document straight into wasm memory. `wasm/src/inbox.rs` is the other side.

import { engine, type Wasm } from "./engine.js";

const LEAST_CAPACITY = 1 << 16;

const encoder = new TextEncoder();
let view: Uint8Array = new Uint8Array();
let viewedInstance = 0;

/** Returns the length in bytes, to pass to the next wasm function. */
export function post(wasm: Wasm, json: string): number {
  const text = json.isWellFormed() ? json : withSurrogatesEscaped(json);
  // The view is empty once memory has grown.
  if (view.length <= text.length || viewedInstance !== engine.instanceNumber) {
    view = wasm.inbox(LEAST_CAPACITY + text.length);
    viewedInstance = engine.instanceNumber;
  }
  const { read, written } = encoder.encodeInto(text, view);
  if (read === text.length) return written;

  // No UTF-16 unit takes more than three bytes.
  view = wasm.inbox(written + 3 * (text.length - read));
  return encoder.encodeInto(text, view).written;
}

/** Encoding would make a lone surrogate U+FFFD. As an escape it reaches the core, which decides. */
function withSurrogatesEscaped(json: string): string {
  return json.replace(/\\.|\p{Surrogate}/gsu, (found) =>
    found[0] === "\\" ? found : JSON.stringify(found).slice(1, -1),
  );
}
