// Someone whose request was refused has the vendor's form of the tool at hand, not MCP's.

type Members = Record<string, unknown>;

const SCHEMA_KEYS = ["parameters", "input_schema", "parametersJsonSchema"];
const WRAPPER_KEYS = [
  "tools",
  "functions",
  "function",
  "functionDeclarations",
  "function_declarations",
];

/** The text as a list of MCP tools, if it holds vendor declarations or one bare schema. */
export function asMcpTools(text: string): string | undefined {
  try {
    const document = JSON.parse(text);
    const isSchema = document.type === "object" || "properties" in document;
    const tools = isSchema ? [{ name: "my_tool", inputSchema: document }] : declarations(document);
    return tools.length > 0 ? `${JSON.stringify({ tools }, null, 2)}\n` : undefined;
  } catch {
    return undefined;
  }
}

function declarations(value: unknown): Members[] {
  if (Array.isArray(value)) return value.flatMap(declarations);
  if (typeof value !== "object" || value === null) return [];
  const members = value as Members;
  const schemaKey = SCHEMA_KEYS.find((key) => key in members);
  if (typeof members.name === "string" && schemaKey) {
    return [
      { name: members.name, description: members.description, inputSchema: members[schemaKey] },
    ];
  }
  return WRAPPER_KEYS.flatMap((key) => declarations(members[key]));
}
