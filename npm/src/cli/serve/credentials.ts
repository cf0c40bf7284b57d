// The operator's credentials for the security schemes of an OpenAPI description.

import type { Remote } from "../network/remote.js";
import { say, UsageError } from "../output.js";

/** Where a scheme puts its credential. `scheme` is the word before it, such as `Bearer`. */
export interface SecurityScheme {
  in: string;
  name: string;
  scheme?: string;
}

export interface Credential extends SecurityScheme {
  value: string;
}

/** The prefix keeps a description from choosing which of the operator's variables is sent. */
function variableOf(scheme: string): string {
  const words = scheme.replace(/([a-z\d])([A-Z])/g, "$1_$2").replace(/[^A-Za-z\d]+/g, "_");
  return `TOOLSHAPE_AUTH_${words.toUpperCase()}`;
}

export class Credentials {
  readonly #schemes: Map<string, SecurityScheme>;
  readonly #found = new Map<string, Credential>();
  readonly #remote: Remote;

  /** No error repeats a value. */
  constructor(schemes: Record<string, SecurityScheme>, remote: Remote) {
    this.#schemes = new Map(Object.entries(schemes));
    this.#remote = remote;
    for (const [name, scheme] of this.#schemes) {
      const given = process.env[variableOf(name)]?.trim();
      if (!given) continue;
      const value = spell(given, scheme, remote);
      if (scheme.in !== "query" && (scheme.in === "cookie" ? /[^ -~]|;/ : /[^ -~]/).test(value)) {
        throw new UsageError(`${variableOf(name)} has a character that a ${scheme.in} cannot hold`);
      }
      this.#found.set(name, { ...scheme, value });
    }
  }

  get isEmpty(): boolean {
    return this.#found.size === 0;
  }

  /** Those for the first set of schemes that has them all. An empty set only makes them optional. */
  choose(sets: string[][] = []): Credential[] {
    const chosen = sets.find((set) => set.length > 0 && set.every((name) => this.#has(name)));
    return chosen?.flatMap((name) => this.#found.get(name) ?? []) ?? [];
  }

  /** Names the variables that the tools with these sets of schemes lack. */
  warnOfMissing(tools: string[][][]): void {
    const lacking = tools.filter(
      (sets) => sets.length > 0 && !sets.some((set) => set.every((name) => this.#has(name))),
    );
    if (lacking.length === 0) return;
    const ways = new Set(lacking.flat().map((set) => set.map(variableOf).join(" and ")));
    const share = `${lacking.length} of ${tools.length} tools`;
    say(`warning: ${share} would be called without credentials; set ${[...ways].join(", or ")}`);
  }

  /** A header or the endpoint may supply it too. A scheme such as mutual TLS puts nothing anywhere. */
  #has(name: string): boolean {
    const scheme = this.#schemes.get(name);
    if (scheme === undefined || this.#found.has(name)) return true;
    const { headers, url } = this.#remote;
    if (scheme.in === "query") return url.searchParams.has(scheme.name);
    const header = scheme.in === "cookie" ? "cookie" : String(scheme.name).toLowerCase();
    return [...headers.keys()].includes(header);
  }
}

/** The value to send. Each of its forms is noted as a secret. */
function spell(given: string, { scheme }: SecurityScheme, remote: Remote): string {
  const hasWord =
    scheme !== undefined && given.toLowerCase().startsWith(`${scheme.toLowerCase()} `);
  const secret = hasWord ? given.slice(scheme.length).trim() : given;
  const isPair = scheme === "Basic" && secret.includes(":");
  const token = isPair ? Buffer.from(secret).toString("base64") : secret;
  // A key is often given as the user, with no password.
  const [user = "", ...password] = isPair ? secret.split(":") : [];
  for (const form of [secret, token, password.join(":") || user]) remote.noteCredential(form);
  return scheme === undefined ? token : `${scheme} ${token}`;
}
