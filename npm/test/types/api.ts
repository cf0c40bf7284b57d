import { type Call, type Catalog, type check, type Finding, fit, type Tool } from "toolshape";
import { defineTool, failure, success } from "toolshape/compose";
import { z } from "zod";
import { same } from "./same.js";

interface LibraryTool {
  name: string;
  inputSchema: { type: string };
}
declare const theirs: LibraryTool[];
declare const catalog: Catalog;

const toolset = fit({ tools: theirs }, { target: "gemini", limits: { depth: 32 } });
same<typeof toolset.tools, Tool[]>(true);
fit([{ name: "a", description: "b", annotations: {}, inputSchema: { type: "object" } }]);
fit(catalog, { target: ["gemini", "anthropic"], nullable: undefined });
same<ReturnType<typeof check>, Finding[]>(true);

// @ts-expect-error There is no such option.
fit(theirs, { taget: "gemini" });
// @ts-expect-error There is no such spelling.
fit(theirs, { nullable: "anyOf" });

const call: Call = toolset.call("a", "{}");
// @ts-expect-error Only an accepted call has arguments.
call.arguments;
if (call.ok) same<typeof call.headers, Record<string, string>>(true);
else same<(typeof call.result.content)[0]["text"], string>(true);
const several = fit({ servers: { theirs, catalog, listed: { tools: theirs } } });
if (call.ok) several.result(call.name, {}, call);
several.express("a", {}, { server: "theirs" });
// @ts-expect-error A server has tools.
fit({ servers: { theirs: 1 } });
toolset.checkHeaders("a", {}, new Headers());

const count = defineTool({
  name: "count",
  description: "Counts.",
  input: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
  output: z.object({ letters: z.number() }),
  async handler(args, user: { id: string }) {
    same<typeof args, { word: string }>(true);
    if (args.word === "") return failure("no word", { user: user.id });
    return args.word === "a" ? { letters: 1 } : success({ letters: args.word.length }, user);
  },
});
fit([count]);
count.run({ word: "a" }, { id: "u" });
// @ts-expect-error The handler needs its second argument.
count.run({ word: "a" });

defineTool({
  name: "wrong",
  description: "Returns what its output schema forbids.",
  input: z.object({}),
  output: z.object({ letters: z.number() }),
  // @ts-expect-error The data must be what `output` describes.
  handler: () => ({ letters: "one" }),
}).run({});
