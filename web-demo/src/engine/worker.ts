// The only place where the wasm modules run, so that the page stays responsive.

import { expose } from "comlink";
import { fit, init, ToolshapeError, targets } from "toolshape";
import engineUrl from "toolshape/toolshape.wasm?url";
import { inPageTerms } from "./advice";
import type { Entry } from "./exact";
import { costs, exportAs, inspect } from "./inspect";
import { Session } from "./session";
import { readSource, UnusableSource } from "./source";
import { tryCall, tryResult } from "./trial";
import type { Analysis, ExportForm, Fitting, Source, Subject, TargetInfo } from "./types";

/** These come first, as the ones that most visitors look for. The rest follow by name. */
const LEADING_TARGETS = ["openai", "anthropic", "gemini"];
/** These are no vendor's, and come last. */
const TRAILING_TARGETS = ["mcp", "portable"];

let targetNames: string[] = [];
/** By the id of their analysis. */
const sessions = new Map<number, Session>();
let lastId = 0;

const engine = {
  async load(onProgress: (bytes: number) => void): Promise<TargetInfo[]> {
    await init(await download(engineUrl, onProgress));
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

  /** Of the earlier analyses, only the one that the page shows can still be asked about. */
  async analyze(source: Source, shown?: number): Promise<Analysis> {
    for (const earlier of sessions.keys()) if (earlier !== shown) sessions.delete(earlier);
    const id = ++lastId;
    try {
      const session = new Session(await readSource(source), source, targetNames);
      sessions.set(id, session);
      return { id, rows: session.rows, problems: session.problems };
    } catch (error) {
      return { id, rows: [], problems: [UnusableSource.from(error, source).problem] };
    }
  },

  inspect: (subject: Subject) =>
    about(subject, (session, entry) => inspect(session, entry, subject)),
  call: (subject: Subject, typed?: string, example?: unknown) =>
    about(subject, (session, entry) => tryCall(session.fitted(subject), entry, typed, example)),
  result: (subject: Subject, typed?: string, example?: unknown) =>
    about(subject, (session, entry) =>
      tryResult(session.fitted(subject), entry, session.tools.backend, typed, example),
    ),
  export: (subject: Subject, form: ExportForm) =>
    about(subject, (session, entry) => exportAs(session, entry, subject, form)),
  tokens: (fitting: Fitting) => costs(sessionOf(fitting), fitting),
};

export type Engine = typeof engine;
expose(engine);

function sessionOf({ analysis }: Fitting): Session {
  const session = sessions.get(analysis);
  if (!session) throw new Error("The source has changed.");
  return session;
}

function about<T>(subject: Subject, answer: (session: Session, entry: Entry) => T): T {
  const session = sessionOf(subject);
  try {
    return answer(session, session.entries.get(subject.tool) as Entry);
  } catch (error) {
    throw error instanceof ToolshapeError ? new Error(inPageTerms(error.message)) : error;
  }
}

async function download(url: string, onProgress: (bytes: number) => void): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      onProgress(bytes);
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
