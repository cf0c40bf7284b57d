// Keeps the operator's credentials out of what a remote server sends back.
//
// Replacing an ordinary word would corrupt the user's data. So data loses only what is surely a
// secret, while logs and error text lose whatever might be one.

import { stringsOf } from "../json-text.js";

const REDACTED = "[redacted]";

const SUSPECT_NAME = /auth|token|key|secret|passw|cookie|credential|signature/i;
/** Hiding a shorter value would make even an error unreadable. */
const SHORTEST_SUSPECT = 4;
const SHORTEST_SUSPECT_VARIABLE = 8;

/** The last word decides: `X-Auth-Token` holds a credential, and `X-Auth-User` does not. */
const CREDENTIAL_NAME =
  /(auth|authorization|authentication|token|secret|passw(or)?d|cookie|credentials?|signature|(api|access|auth|private|secret)[-_]?key)$/i;
/** Other keys may be credentials too, unless they are of a kind that names something. */
const KEY_NAME =
  /(?<!(project|tenant|space|team|org|organization|issue|partition|routing|cache|idempotency|public)[-_]?)key$/i;
const LONG = 16;
const SHORTEST_SURE = 8;
const PLAIN_WORD = /^([A-Z]?[a-z]+|[A-Z]+)$/;
const LETTER_BESIDE_DIGIT = /\d[a-z]|[a-z]\d/i;

/** The values of these members hold a message together. */
const STRUCTURAL_KEYS = new Set(["jsonrpc", "id", "method", "type", "resultType"]);

export class Secrets {
  readonly #sure = new Spellings();
  /** Includes the sure ones. */
  readonly #suspected = new Spellings();

  /** Takes note of the value of a header or a query parameter. */
  note(name: string, value: string): void {
    if (isSurelySecret(name, value)) this.#noteSure(value);
    if (SUSPECT_NAME.test(name) && value.length >= SHORTEST_SUSPECT) this.#suspected.add(value);
  }

  /** Takes note of a value from the environment. `usedIn` is the header that it is part of. */
  noteVariable(name: string, value: string, usedIn = ""): void {
    // A credential header may also have a user, a tenant or a region in it.
    const isSecretPart = isSurelySecret(usedIn, value) && looksRandom(value);
    if (isSurelySecret(name, value) || isSecretPart) this.#noteSure(value);
    if (value.length >= SHORTEST_SUSPECT_VARIABLE) this.#suspected.add(value);
  }

  /** For a log line or an error's text. */
  redactError(text: string): string {
    return this.#suspected.redact(text);
  }

  /** For JSON text that reports an error. */
  redactErrorJson(json: string): string {
    return this.#redactJson(json, this.#suspected);
  }

  /** For JSON text that holds the user's data, such as a result or a list of tools. */
  redactDataJson(json: string): string {
    return this.#redactJson(json, this.#sure);
  }

  #noteSure(value: string): void {
    this.#sure.add(value);
    this.#suspected.add(value);
  }

  /** Only strings change, so numbers keep their digits. */
  #redactJson(json: string, inValues: Spellings): string {
    if (inValues.isEmpty) return json;
    const colon = /\s*:/y;
    let redacted = "";
    let done = 0;
    let key = "";
    try {
      for (const [start, end] of stringsOf(json)) {
        const text: string = JSON.parse(json.slice(start, end));
        colon.lastIndex = end;
        const isKey = colon.test(json);
        if (isKey) key = text;
        const hidden = (isKey || STRUCTURAL_KEYS.has(key) ? this.#sure : inValues).redact(text);
        if (hidden === text) continue;
        redacted += json.slice(done, start) + JSON.stringify(hidden);
        done = end;
      }
    } catch {
      return inValues.redact(json);
    }
    return redacted + json.slice(done);
  }
}

function isSurelySecret(name: string, value: string): boolean {
  if (CREDENTIAL_NAME.test(name)) {
    return value.length >= LONG || (value.length >= SHORTEST_SURE && !PLAIN_WORD.test(value));
  }
  return KEY_NAME.test(name) && looksRandom(value);
}

function looksRandom(value: string): boolean {
  return value.length >= LONG && LETTER_BESIDE_DIGIT.test(value);
}

/** Secrets as they are, and as they are spelled inside JSON text and in a URL. */
class Spellings {
  /** Longest first, since one may hold another. */
  #all: string[] = [];

  get isEmpty(): boolean {
    return this.#all.length === 0;
  }

  add(secret: string): void {
    const escaped = JSON.stringify(secret).slice(1, -1);
    const added = [secret, escaped, escaped.replaceAll("/", "\\/"), encodeURIComponent(secret)];
    this.#all = [...new Set([...this.#all, ...added])].sort((a, b) => b.length - a.length);
  }

  redact(text: string): string {
    return this.#all.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  }
}
