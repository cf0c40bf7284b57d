// Loads a wasm module, and is the only way into it.

import type { InitInput } from "../wasm/toolshape.js";
import { type ErrorKind, ToolshapeError } from "./error.js";
import type { Source } from "./loader.js";
import type { Location } from "./types.js";

/** What wasm-bindgen and `wasm/shared` give every module. */
interface Glue {
  default(options: { module_or_path: InitInput }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): unknown;
  discard_instance(): void;
  start_instance(): void;
}

/** What `Thrown` in `wasm/shared/src/boundary.rs` makes. */
type CoreError = Error & { kind: ErrorKind; location?: Location };

/** The entries that need the generators' module. */
export const GENERATOR_ENTRIES =
  "toolshape/graphql, toolshape/protobuf, toolshape/search and toolshape/diff";

/** Each is set once its entry is imported, so that `init` loads it without importing it. */
export const imported: { generators?: Runtime<Glue>; openapi?: Runtime<Glue> } = {};

export class Runtime<Exports extends Glue> {
  /** Changes when a trap makes us replace the instance, and with it all state held inside wasm. */
  instanceNumber = 0;
  readonly #exports: Exports;
  readonly #notLoaded: string;
  /** Only until the module is loaded. */
  #address: (() => URL) | undefined;
  #loading: Promise<unknown> | undefined;
  #hasTrapped = false;

  /** `notLoaded` is the message for a call that comes before `load`. */
  constructor(exports: Exports, source: Source, notLoaded: string) {
    this.#exports = exports;
    this.#notLoaded = notLoaded;
    if (source instanceof WebAssembly.Module) exports.initSync({ module: source });
    else this.#address = source;
  }

  /** Calls made meanwhile share one download, and after a failure the next call tries again. */
  async load(from: InitInput | undefined): Promise<void> {
    if (!this.#address) return;
    this.#loading ??= this.#exports
      .default({ module_or_path: from ?? this.#address() })
      .finally(() => {
        this.#loading = undefined;
      });
    await this.#loading;
    this.#address = undefined;
  }

  /**
   * Runs `operation`, which must call into wasm and run no code of the user's: what it throws is
   * either the core's error or taken for a trap.
   */
  enter<T>(operation: (exports: Exports) => T): T {
    if (this.#address) throw new ToolshapeError("not-initialized", this.#notLoaded);
    try {
      if (this.#hasTrapped) this.#replaceInstance();
      return operation(this.#exports);
    } catch (thrown) {
      // The stack may be all but full here, so nothing is called until the trap is noted.
      if (typeof thrown === "object" && thrown !== null && "kind" in thrown) {
        const { kind, message, location } = thrown as CoreError;
        throw new ToolshapeError(kind, message, { location });
      }
      this.#hasTrapped = true;
      this.instanceNumber++;
      try {
        this.#replaceInstance();
      } catch {
        // There was no room on the stack. The next call will have it.
      }
      const message = `toolshape failed on this input (${thrown}); later calls are not affected`;
      throw new ToolshapeError("internal", message, { cause: thrown });
    }
  }

  #replaceInstance(): void {
    this.#exports.discard_instance();
    this.#exports.start_instance();
    this.#hasTrapped = false;
  }
}
