// The URL and the headers of a remote server, whose credentials must appear in no log or result.

import { UsageError } from "./output.js";

const CREDENTIAL_NAME = /auth|token|key|secret|passw|cookie|credential|signature/i;
/** Hiding a shorter value would damage ordinary words. */
const SHORTEST_CREDENTIAL = 4;
const SHORTEST_VARIABLE = 8;

export const HEADER_HELP =
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is what the user types
  "a header to send, as in 'Authorization: Bearer ${TOKEN}', which reads the environment; repeatable";

export class Remote {
  readonly url: URL;
  readonly headers = new Headers();
  /** Longest first, since one may hold another. */
  #secrets: string[] = [];

  /** No error repeats a value, since that may be the credential. */
  constructor(flag: string, url: string, headers: string[] = [], schemes = ["http", "https"]) {
    const expanded = this.#expand(url);
    const parsed = URL.canParse(expanded) ? new URL(expanded) : undefined;
    if (!parsed?.host || !schemes.includes(parsed.protocol.slice(0, -1))) {
      const starts = schemes.map((scheme) => `${scheme}://`).join(" or ");
      throw new UsageError(`${flag} must be a URL that starts with ${starts}`);
    }
    if (parsed.username || parsed.password) {
      throw new UsageError(`${flag} must not hold a user or a password; send them with --header`);
    }
    this.url = parsed;
    for (const [name, value] of parsed.searchParams) this.#noteIfCredential(name, value);
    // Also as written: decoding turns the `+` of a base64 key into a space.
    for (const [, name = "", value = ""] of parsed.search.matchAll(/([^&=]*)=([^&]*)/g)) {
      this.#noteIfCredential(name, value);
    }
    for (const header of headers) this.#addHeader(header);
  }

  /** `text` with each credential hidden, in case a server has echoed it. */
  redact(text: string): string {
    let hidden = text;
    for (const secret of this.#secrets) hidden = hidden.replaceAll(secret, "[redacted]");
    return hidden;
  }

  /** The same for the keys and strings of JSON text. The rest stays, so numbers keep their digits. */
  redactJson(json: string): string {
    if (this.#secrets.length === 0) return json;
    let hidden = "";
    let done = 0;
    try {
      for (const [start, end] of stringsOf(json)) {
        const value: string = JSON.parse(json.slice(start, end));
        const redacted = this.redact(value);
        if (redacted === value) continue;
        hidden += json.slice(done, start) + JSON.stringify(redacted);
        done = end;
      }
    } catch {
      return this.redact(json);
    }
    return hidden + json.slice(done);
  }

  #addHeader(header: string): void {
    const [, name = "", written = ""] = /^([^:]*):(.*)$/s.exec(header) ?? [];
    const value = this.#expand(written).trim();
    try {
      this.headers.append(name.trim(), value);
    } catch {
      throw new UsageError("--header must be a name, a colon and a value on one line");
    }
    // Without its scheme, as in `Bearer`.
    this.#noteIfCredential(name, value.replace(/^[A-Za-z-]+ +/, ""));
  }

  #expand(text: string): string {
    return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const value = process.env[name]?.trim();
      if (!value) throw new UsageError(`the environment variable ${name} is not set, or is empty`);
      if (value.length >= SHORTEST_VARIABLE) this.#note(value);
      return value;
    });
  }

  #noteIfCredential(name: string, value: string): void {
    if (CREDENTIAL_NAME.test(name) && value.length >= SHORTEST_CREDENTIAL) this.#note(value);
  }

  /** Also as it is spelled inside JSON text and in a URL. */
  #note(secret: string): void {
    const escaped = JSON.stringify(secret).slice(1, -1);
    const spellings = [secret, escaped, escaped.replaceAll("/", "\\/"), encodeURIComponent(secret)];
    this.#secrets = [...new Set([...this.#secrets, ...spellings])];
    this.#secrets.sort((a, b) => b.length - a.length);
  }
}

/** Where each string of JSON text starts and ends, with its quotes. */
function* stringsOf(json: string): Generator<[number, number]> {
  let start: number | undefined;
  for (const { 0: token, index } of json.matchAll(/\\.|"/g)) {
    if (token !== '"') continue;
    if (start !== undefined) yield [start, index + 1];
    start = start === undefined ? index : undefined;
  }
}
