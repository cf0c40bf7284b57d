// Three tools that read files, built from shared blocks and with one shape of reply.

import { readdir, readFile, realpath } from "node:fs/promises";
import { resolve, sep } from "node:path";
import { compose, defineTool, partial, success } from "toolshape/compose";
import { z } from "zod";

const path = z.object({ path: z.string().describe("Relative to the workspace") });
const lineRange = z.object({
  startLine: z.int().min(1).default(1),
  endLine: z.int().min(1).optional().describe("The last line to include"),
});
const search = z.object({ query: z.string().min(1), matchCase: z.boolean().default(false) });
const lines = z.array(z.object({ line: z.int(), text: z.string() }));

/** `folders` maps each workspace's name to its folder. */
export function fileTools(folders, onError) {
  const workspace = z.object({ workspace: z.enum(Object.keys(folders)) });

  async function locate({ workspace, path = "." }) {
    const root = await realpath(folders[workspace]);
    const place = await realpath(resolve(root, path));
    if (!(place + sep).startsWith(root + sep))
      throw new Error("the path leads out of the workspace");
    return place;
  }

  async function readLines(args) {
    const all = (await readFile(await locate(args), "utf8")).split(/\r?\n/);
    return all
      .map((text, index) => ({ line: index + 1, text }))
      .slice(args.startLine - 1, args.endLine);
  }

  return [
    defineTool({
      name: "list_files",
      description: "List a folder.",
      input: compose(workspace, partial(path)),
      output: z.array(z.string()),
      handler: async (args) => (await readdir(await locate(args))).sort(),
      onError,
    }),
    defineTool({
      name: "read_file",
      description: "Read lines of a text file.",
      input: compose(workspace, path, lineRange),
      output: lines,
      handler: async (args) => success(await readLines(args), { path: args.path }),
      onError,
    }),
    defineTool({
      name: "search_file",
      description: "Find the lines of a text file that contain some text.",
      input: compose(workspace, path, search, lineRange),
      output: lines,
      async handler(args) {
        const fold = (text) => (args.matchCase ? text : text.toLowerCase());
        const found = (await readLines(args)).filter(({ text }) =>
          fold(text).includes(fold(args.query)),
        );
        return success(found, { path: args.path });
      },
      onError,
    }),
  ];
}
