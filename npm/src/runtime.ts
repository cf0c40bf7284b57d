// Loads the one wasm module behind every entry, and is the only way into it.

import { source } from "#loader";
import instantiate, * as wasm from "../wasm/toolshape.js";
import { type ErrorKind, ToolshapeError } from "./error.js";
import type { Location } from "./types.js";

/** The functions that the `wasm` crate exports. */
export type Wasm = typeof wasm;

/** What `Thrown` in `wasm/src/boundary.rs` makes. */
type CoreError = Error & { kind: ErrorKind; location?: Location };

let isReady = false;
let loading: Promise<unknown> | undefined;
let instance = 0;
let hasTrapped = false;

if (typeof source !== "function") {
  wasm.initSync({ module: source });
  isReady = true;
}

/** Calls made meanwhile share one download, and after a failure the next call tries again. */
export async function load(from: wasm.InitInput | undefined): Promise<void> {
  if (isReady || typeof source !== "function") return;
  loading ??= instantiate({ module_or_path: from ?? source() }).finally(() => {
    loading = undefined;
  });
  await loading;
  isReady = true;
}

/** Changes when a trap makes us replace the instance, and with it all state held inside wasm. */
export function instanceNumber(): number {
  return instance;
}

/**
 * Runs `operation`, which must call into wasm and run no code of the user's: what it throws is
 * either the core's error or taken for a trap.
 */
export function enter<T>(operation: (exports: Wasm) => T): T {
  if (!isReady) {
    const message = "toolshape is not loaded yet; call `await init()` once before using it";
    throw new ToolshapeError("not-initialized", message);
  }
  try {
    if (hasTrapped) replaceInstance();
    return operation(wasm);
  } catch (thrown) {
    // The stack may be all but full here, so nothing is called until the trap is noted.
    if (typeof thrown === "object" && thrown !== null && "kind" in thrown) {
      const { kind, message, location } = thrown as CoreError;
      throw new ToolshapeError(kind, message, { location });
    }
    hasTrapped = true;
    instance++;
    try {
      replaceInstance();
    } catch {
      // There was no room on the stack. The next call will have it.
    }
    const message = `toolshape failed on this input (${thrown}); later calls are not affected`;
    throw new ToolshapeError("internal", message, { cause: thrown });
  }
}

function replaceInstance(): void {
  wasm.discard_instance();
  wasm.start_instance();
  hasTrapped = false;
}
