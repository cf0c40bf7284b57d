// A remote server as the operator has named it: its URL, its headers, and the secrets in them.

import { UsageError } from "../output.js";
import { Secrets } from "./secrets.js";

export const HEADER_HELP =
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is what the user types
  "a header to send, as in 'Authorization: Bearer ${TOKEN}', which reads the environment; repeatable";

export class Remote {
  readonly url: URL;
  readonly headers = new Headers();
  readonly secrets = new Secrets();
  readonly #credentials: string[] = [];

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
    for (const [name, value] of parsed.searchParams) this.secrets.note(name, value);
    // Also as written: decoding turns the `+` of a base64 key into a space.
    for (const [, name = "", value = ""] of parsed.search.matchAll(/([^&=]*)=([^&]*)/g)) {
      this.secrets.note(name, value);
    }
    for (const header of headers) this.#addHeader(header);
  }

  /** Takes note of a credential that only some requests carry. */
  noteCredential(value: string): void {
    this.#credentials.push(value);
    this.secrets.note("credential", value);
  }

  /** Whether the URL, a header or a credential would carry `text` to the server. */
  sends(text: string): boolean {
    const { href, searchParams } = this.url;
    return [href, ...searchParams.values(), ...this.headers.values(), ...this.#credentials].some(
      (it) => it.includes(text),
    );
  }

  #addHeader(header: string): void {
    const [, writtenName = "", writtenValue = ""] = /^([^:]*):(.*)$/s.exec(header) ?? [];
    const name = writtenName.trim();
    const value = this.#expand(writtenValue, name).trim();
    try {
      this.headers.append(name, value);
    } catch {
      throw new UsageError("--header must be a name, a colon and a value on one line");
    }
    // Without its scheme, as in `Bearer`.
    this.secrets.note(name, value.replace(/^[A-Za-z-]+ +/, ""));
  }

  #expand(text: string, header?: string): string {
    return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const value = process.env[name]?.trim();
      if (!value) throw new UsageError(`the environment variable ${name} is not set, or is empty`);
      this.secrets.noteVariable(name, value, header);
      return value;
    });
  }
}
