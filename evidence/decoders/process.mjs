// A decoder in a process of its own, since some schemas crash or hang one.
//
// A question is one line: a schema and its calls as JSON, with tabs between them. The answer is
// `refused REASON`, or `compiled` and a 1 or a 0 for each call.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const PATIENCE_SECONDS = 120;
/** Some schemas make a decoder allocate without end. In kB. */
const MOST_MEMORY = 2_000_000;

export class DecoderProcess {
  #command;
  #running;
  #answers = new Map();

  constructor(command) {
    this.#command = command;
  }

  /** Resolves to `{refusal}`, or to `{accepted}` with a boolean for each call. Ask one at a time. */
  async ask(schema, calls) {
    const question = [schema, ...calls].map((it) => JSON.stringify(it)).join("\t");
    if (!this.#answers.has(question)) this.#answers.set(question, await this.#exchange(question));
    const [, word, rest] = /^(\w+) (.*)/.exec(this.#answers.get(question));
    return word === "refused" ? { refusal: rest } : { accepted: [...rest].map((it) => it === "1") };
  }

  close() {
    this.#running?.child.kill("SIGKILL");
    this.#running = undefined;
  }

  async #exchange(question) {
    this.#running ??= await this.#start();
    const timer = setTimeout(() => this.close(), PATIENCE_SECONDS * 1000);
    const answer = await this.#running.send(question);
    clearTimeout(timer);
    if (answer !== undefined) return answer;
    const hasCrashed = this.#running !== undefined;
    this.close();
    return hasCrashed ? "refused it crashes" : `refused no answer in ${PATIENCE_SECONDS} seconds`;
  }

  /** A broken installation must not pass for a decoder that refuses everything, or takes everything. */
  async #start() {
    const limited = `ulimit -c 0; ulimit -d ${MOST_MEMORY}; exec "$@"`;
    const child = spawn("sh", ["-c", limited, "sh", ...this.#command]);
    let log = "";
    const note = (text) => {
      log = `${log}${text}`.slice(-2000);
    };
    child.on("error", note).stdin.on("error", note);
    child.stderr.on("data", note);
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const send = async (question) => {
      child.stdin.write(`${question}\n`);
      return (await lines.next()).value;
    };
    if ((await send('{"type":"array"}\t[1]\t[1\t{}')) !== "compiled 100") {
      child.kill();
      throw new Error(`${this.#command.join(" ")} does not work:\n${log}`);
    }
    return { child, send };
  }
}
