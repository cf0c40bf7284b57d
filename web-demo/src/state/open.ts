// Reads files that were opened or dropped, and starts empty workspaces.

import { batch } from "@preact/signals";
import { isExampleFile } from "../examples";
import { blankFiles, OpenError, takeIn } from "./intake";
import { complain, notice } from "./notice";
import { choice, choose, encoding, openWorkspace, options, update, work } from "./store";
import { type Kind, MAX_SOURCE_BYTES, type SourceFile, startFrom } from "./workspace";

export const EXTENSIONS = ".json,.yaml,.yml,.graphql,.graphqls,.gql,.proto";

export async function openFiles(chosen: File[]): Promise<void> {
  try {
    if (chosen.reduce((sum, { size }) => sum + size, 0) > MAX_SOURCE_BYTES) {
      throw new OpenError("The playground opens at most 8 MB. Use the toolshape command for more.");
    }
    if (chosen.length > 0) openTexts(await Promise.all(chosen.map(read)));
  } catch (error) {
    if (!(error instanceof OpenError)) throw error;
    complain(error.message);
  }
}

export function openTexts(texts: Omit<SourceFile, "role">[]): void {
  // The visitor's files do not belong among an example's. Scalar mappings are of no use alone.
  const withExample = takeIn(texts, work.value);
  const isExample = work.value.files.every(isExampleFile);
  const isOwnSource = isExample && withExample.opened.some(({ role }) => role !== "scalars");
  const { kind, files, opened, isAddition } = isOwnSource ? takeIn(texts, undefined) : withExample;
  const [{ name }] = opened as [SourceFile];
  const what = opened.length === 1 ? name : `${opened.length} files`;
  batch(() => {
    if (isAddition) update({ files });
    else start(name, kind, files);
    choose({ file: name });
  });
  notice.value = { text: isAddition ? `Added ${what}.` : `Opened ${what} in a new workspace.` };
}

export function openBlank(kind: Kind): void {
  start("Untitled", kind, blankFiles(kind));
}

/** The target, the view and the options go along, since they are the visitor's and not a source's. */
function start(name: string, kind: Kind, files: SourceFile[]): void {
  const { target, view } = choice.value;
  const settings = { options: options.value, encoding: encoding.value, target, view };
  openWorkspace(startFrom({ kind, files, ...settings }, name));
}

async function read(file: File): Promise<Omit<SourceFile, "role">> {
  const { name } = file;
  if (!EXTENSIONS.split(",").some((extension) => name.toLowerCase().endsWith(extension))) {
    throw new OpenError(`${name} is not a .json, .yaml, .graphql or .proto file.`);
  }
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    // These are the line ends that the editor would give it.
    return { name, text: text.replace(/\r\n?/g, "\n") };
  } catch {
    throw new OpenError(`${name} could not be read as UTF-8 text. Save it as UTF-8.`);
  }
}
