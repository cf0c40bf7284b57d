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

/** It keeps a description from choosing which of the operator's variables is sent. */
const PREFIX = "TOOLSHAPE_AUTH_";
/** A shorter password, as in `KEY:X`, only fills the place. */
const SHORTEST_PASSWORD = 4;

function variableOf(scheme: string): string {
  const words = scheme.replace(/([a-z\d])([A-Z])/g, "$1_$2").replace(/[^A-Za-z\d]+/g, "_");
  return PREFIX + words.toUpperCase();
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

  /** Those for the first set of schemes that has them all. A set that uses no variable hides none. */
  choose(sets: string[][] = []): Credential[] {
    const chosen = sets.find(
      (set) => set.some((name) => this.#found.has(name)) && set.every((name) => this.#has(name)),
    );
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

  /** Many descriptions declare a scheme and ask for it nowhere, and a name is easily misspelt. */
  warnOfUnused(tools: string[][][]): void {
    const asked = new Set(tools.flat(2).map(variableOf));
    const declared = Array.from(this.#schemes.keys(), variableOf);
    for (const [variable, value] of Object.entries(process.env)) {
      if (!variable.startsWith(PREFIX) || !value || asked.has(variable)) continue;
      const reason = declared.includes(variable)
        ? "no tool's `security` names its scheme; to send it with every call, use --header"
        : `the description's schemes have ${declared.join(", ") || "no variable; use --header"}`;
      say(`warning: ${variable} is not sent, since ${reason}`);
    }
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
  const [user = "", ...rest] = isPair ? secret.split(":") : [];
  const password = rest.join(":");
  // Swagger 2 has no bearer scheme, so there the word is part of an API key.
  const bare = isPair ? secret : secret.replace(/^[A-Za-z-]+ +/, "");
  for (const form of [secret, bare, token, password.length < SHORTEST_PASSWORD ? user : password]) {
    remote.noteCredential(form);
  }
  return scheme === undefined ? token : `${scheme} ${token}`;
}
