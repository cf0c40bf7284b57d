// Short ways to write schemas and tools.

export const STRING = { type: "string" };
export const INTEGER = { type: "integer" };
export const range = (length, make) => Array.from({ length }, (_, index) => make(index));
export const object = (properties, rest) => ({ type: "object", properties, ...rest });
export const list = (items, rest) => ({ type: "array", items, ...rest });
export const nested = (levels) => (levels === 0 ? STRING : object({ inner: nested(levels - 1) }));
export const fields = (count, make = () => STRING) =>
  Object.fromEntries(range(count, (index) => [`p${index}`, make(index)]));
export const tool = (inputSchema, rest) => ({
  name: "t",
  description: "Does it.",
  inputSchema,
  ...rest,
});

/** A tool with one argument, `value`. `rest` goes into its root. */
export const taking = (value, rest) => tool(object({ value }, { required: ["value"], ...rest }));
