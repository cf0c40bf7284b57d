// Share links. docs/reference/formats.md describes the format.

import { MAX_SOURCE_BYTES, type Start, startFrom } from "./workspace";

const VERSION = 1;
/** Half of what Chromium takes in a URL. */
const MAX_FRAGMENT_LENGTH = 1_000_000;

/** Its message is for the visitor. */
export class LinkError extends Error {}

export async function toFragment({ name, work, choice }: Start): Promise<string> {
  const json = new Blob([JSON.stringify({ name, ...work, ...choice })]);
  const packed = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const fragment = `v${VERSION}.${toBase64Url(new Uint8Array(await packed.arrayBuffer()))}`;
  if (json.size > MAX_SOURCE_BYTES || fragment.length > MAX_FRAGMENT_LENGTH) {
    throw new LinkError("This source is too large for a link. Keep only the tools that matter.");
  }
  return fragment;
}

export async function fromFragment(fragment: string): Promise<Start> {
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw tooLarge();
  const [, version, payload] = /^v(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (payload === undefined) throw damaged();
  if (Number(version) > VERSION) {
    throw new LinkError("This link was made by a newer playground, and cannot be opened here.");
  }
  try {
    return startFrom(JSON.parse(await inflate(fromBase64Url(payload))), "Shared link");
  } catch (error) {
    throw error instanceof LinkError ? error : damaged();
  }
}

/** Stops at the limit, since a short link can unpack to a thousand times its size. */
async function inflate(packed: Uint8Array<ArrayBuffer>): Promise<string> {
  const reader = new Blob([packed])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .getReader();
  const chunks: BlobPart[] = [];
  let size = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > MAX_SOURCE_BYTES) throw tooLarge();
    chunks.push(read.value);
  }
  return new Blob(chunks).text();
}

function toBase64Url(bytes: Uint8Array): string {
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64Url(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

function damaged(): LinkError {
  return new LinkError("This link is damaged. It may have been cut short when it was copied.");
}

function tooLarge(): LinkError {
  return new LinkError("This link is too large to open.");
}
