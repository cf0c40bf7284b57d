// The only place where the wasm modules run, so that the page stays responsive.

import { expose } from "comlink";
import { fit, init, targets } from "toolshape";
import generatorsUrl from "toolshape/generators.wasm?url";
import engineUrl from "toolshape/toolshape.wasm?url";
import { Session } from "./session";
import { readSource, UnusableSource } from "./source";
import { tryCall } from "./trial";
import type { Analysis, ExportForm, Source, Subject, TargetInfo } from "./types";
import { asMcpTools } from "./vendor-forms";

/** These come first, as the ones that most visitors look for. The rest follow by name. */
const LEADING_TARGETS = ["openai", "anthropic", "gemini"];
/** These are no vendor's, and come last. */
const TRAILING_TARGETS = ["mcp", "portable"];

let targetNames: string[] = [];
/** For the last good source. */
let session: Session | undefined;

const engine = {
  async load(onProgress: (bytes: number) => void): Promise<TargetInfo[]> {
    let bytes = 0;
    const count = (more: number): void => {
      bytes += more;
      onProgress(bytes);
    };
    await init(
      ...(await Promise.all([download(engineUrl, count), download(generatorsUrl, count)])),
    );
    const profiles = targets().sort(
      (a, b) => rank(a.name) - rank(b.name) || a.name.localeCompare(b.name),
    );
    targetNames = profiles.map(({ name }) => name);
    return profiles.map(({ name, summary = "" }) => ({
      name,
      summary,
      hasChatForm: hasChatForm(name),
    }));
  },

  analyze(source: Source): Analysis {
    if (session?.edition !== source.edition) session = undefined;
    try {
      const next = new Session(readSource(source), source, targetNames);
      const { rows, problems } = next;
      // A half-typed operation is only left out, but its tool should not vanish at each key.
      const hasLostTools =
        session && next.errorCount > session.errorCount && rows.length < session.rows.length;
      if (rows.length > 0 && !hasLostTools) {
        session = next;
        return { rows, problems };
      }
      return unusable(source, { problems, isPartial: rows.length > 0 });
    } catch (error) {
      return unusable(source, { problems: [UnusableSource.from(error, source).problem] });
    }
  },

  inspect: (subject: Subject) => session?.inspect(subject),
  call: (subject: Subject, typed?: string, example?: object) =>
    session && tryCall(session, subject, typed, example),
  export: (subject: Subject, form: ExportForm) => session?.export(subject, form),
};

export type Engine = typeof engine;
expose(engine);

function unusable({ kind, files }: Source, analysis: Analysis): Analysis {
  const converted = kind === "json" ? asMcpTools(files[0]?.text ?? "") : undefined;
  return { ...analysis, converted, hasEarlier: session !== undefined };
}

async function download(url: string, onChunk: (bytes: number) => void): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      onChunk(chunk.length);
      controller.enqueue(chunk);
    },
  });
  const headers = { "content-type": "application/wasm" };
  return new Response(response.body.pipeThrough(counter), { headers });
}

function rank(target: string): number {
  const leading = LEADING_TARGETS.findIndex((vendor) => target.startsWith(vendor));
  if (leading >= 0) return leading;
  return LEADING_TARGETS.length + (TRAILING_TARGETS.includes(target) ? 1 : 0);
}

function hasChatForm(target: string): boolean {
  const { declarations } = fit({ name: "probe", inputSchema: { type: "object" } }, { target });
  return JSON.stringify(declarations()) !== JSON.stringify(declarations({ chatCompletions: true }));
}
