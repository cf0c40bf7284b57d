// Reads as much of a wasm module as the build and the size benchmark need.

const [CODE_SECTION, DATA_SECTION] = [10, 11];
/** The part of the section `name` that names functions. */
export const FUNCTION_NAMES = 1;

export class Reader {
  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.rest = bytes;
  }

  /** @returns {number} */
  number() {
    const digits = this.take(this.rest.findIndex((byte) => byte < 128) + 1);
    return digits.reduceRight((sum, byte) => sum * 128 + (byte & 127), 0);
  }

  /** @returns {Buffer} */
  take(length = this.number()) {
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return taken;
  }

  /**
   * @template T
   * @param {(reader: Reader) => T} readItem
   * @returns {T[]}
   */
  list(readItem) {
    return Array.from({ length: this.number() }, () => readItem(this));
  }

  /** @returns {Map<number, Buffer>} */
  sections() {
    const byId = new Map();
    while (this.rest.length > 0) byId.set(this.number(), this.take());
    return byId;
  }
}

/**
 * @param {Buffer} module
 * @returns {{ bodies: Buffer[], data: Buffer }}
 */
export function readModule(module) {
  const sections = new Reader(module.subarray(8)).sections();
  const bodies = new Reader(sections.get(CODE_SECTION)).list((code) => code.take());
  return { bodies, data: sections.get(DATA_SECTION) };
}

/** @type {(value: number) => number[]} The bytes of a number, as wasm writes it. */
export const leb128 = (value) =>
  value < 128 ? [value] : [(value % 128) + 128, ...leb128(value >>> 7)];

/** @type {(bytes: number[] | Buffer) => number[]} */
export const withLength = (bytes) => [...leb128(bytes.length), ...bytes];
