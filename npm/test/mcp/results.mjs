// Results of the kinds that public bug reports describe. Each holds the word "heron".

const string = { type: "string" };
const object = (properties, rest) => ({ type: "object", properties, ...rest });
const text = (value) => [{ type: "text", text: value }];
const both = (data) => ({ content: text(JSON.stringify(data)), structuredContent: data });
const named = object({ name: string }, { required: ["name"], additionalProperties: false });
const dated = object(
  { name: string, at: { ...string, format: "date-time" } },
  { $schema: "http://json-schema.org/draft-07/schema#" },
);
const heron = { name: "heron" };

/** By the tool's name: its output schema, its result, and the structured content that must arrive. */
export const CASES = {
  list_root: [{ type: ["null", "array"], items: string }, both(["heron"]), { result: ["heron"] }],
  string_root: [string, { content: text("heron") }, { result: "heron" }],
  json_text_only: [named, { content: text('{"name":"heron"}') }, heron],
  prose_only: [named, { content: text("A heron") }, { result: "A heron" }],
  extra_property: [named, both({ ...heron, legs: 2 }), { ...heron, legs: 2 }],
  missing_property: [named, both({ bird: "heron" }), { bird: "heron" }],
  null_property: [dated, both({ ...heron, at: null }), { ...heron, at: null }],
  time_without_zone: [
    dated,
    both({ ...heron, at: "2026-01-02T03:04" }),
    { ...heron, at: "2026-01-02T03:04" },
  ],
  new_enum_member: [object({ name: { enum: ["gull"] } }), both(heron), heron],
  wrong_type: [named, both({ name: ["heron"] }), { "name@raw": ["heron"] }],
  error_of_another_shape: [named, { ...both({ why: "heron" }), isError: true }, { why: "heron" }],
  no_content: [undefined, { structuredContent: heron }, heron],
  bare_list: [undefined, both(["heron"]), { result: ["heron"] }],
  bare_data: [undefined, heron, heron],
  nulls_for_unset: [
    undefined,
    {
      content: [{ ...text("heron")[0], annotations: null }],
      structuredContent: null,
      isError: null,
    },
  ],
  json_block: [undefined, { content: [{ type: "json", json: heron }] }],
  object_as_text: [undefined, { content: text(heron) }],
  string_as_content: [undefined, { content: "heron" }],
  data_url: [
    undefined,
    { content: [...text("heron"), { type: "image", data: "data:image/gif;base64,R0lGODlh" }] },
  ],
};

export const TOOLS = Object.entries(CASES).map(([name, [outputSchema]]) => ({
  name,
  inputSchema: { type: "object" },
  outputSchema,
}));

/** A server's answer to a client's message. `tools` is what it lists. */
export function answerTo({ id, method, params }, tools = TOOLS) {
  if (id === undefined) return undefined;
  const serverInfo = { name: "replaying", version: "1" };
  const results = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools },
    "tools/call": CASES[params?.name]?.[1],
  };
  return { jsonrpc: "2.0", id, result: results[method] ?? {} };
}
