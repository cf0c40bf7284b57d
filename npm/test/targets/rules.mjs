// The rules of twelve targets, written from the vendors' own accounts. They share no code or data
// with the profiles, so a mistake must be made twice to pass. Where accounts conflict, the stricter
// one is taken. Each rule has an example that breaks it. `mangles` also holds the rules that a
// vendor is not known to enforce.

import Ajv from "ajv/dist/2020.js";
import { fields, INTEGER, list, nested, object, range, STRING, taking, tool } from "./build.mjs";
import { CODEX_KEYWORDS, codex } from "./readings.mjs";
import {
  appliedBy,
  branchesOf,
  bytesOf,
  follow,
  hasCycle,
  heaviestPath,
  isObject,
  namesOf,
  placesIn,
  typesOf,
} from "./walk.mjs";

const words = (text) => text.split(/\s+/);
const WORD = { $ref: "#/$defs/word" };
const WITH_WORD = { $defs: { word: STRING } };

/** A rule about a whole tool. */
const rule = (says, isBroken, example) => ({
  says,
  example,
  faults: (tool) => (isBroken(tool) ? ["the tool"] : []),
});

const rootRule = (says, isBroken, example) =>
  rule(says, ({ inputSchema }) => isBroken(inputSchema), example);

/** A rule about each subschema that is an object. */
const nodeRule = (says, isBroken, example) => ({
  says,
  example,
  faults: (_, places) =>
    places.filter((it) => isObject(it.schema) && isBroken(it.schema, it)).map(({ at }) => at),
});

const hasAny = (keywords) => (schema) => keywords.some((keyword) => keyword in schema);
const hasOther = (keywords) => (schema) => Object.keys(schema).some((it) => !keywords.includes(it));
const never = (keywords, example) =>
  nodeRule(`no ${words(keywords).join(", ")}`, hasAny(words(keywords)), example);
const total = (schema, count) =>
  placesIn(schema).reduce((sum, it) => sum + (isObject(it.schema) ? count(it.schema) : 0), 0);
const matching = (pattern) => taking({ ...STRING, pattern });

const toolName = (pattern, name) =>
  rule(`the name matches ${pattern}`, (it) => !pattern.test(it.name), { ...taking(STRING), name });

const formats = (known) =>
  nodeRule(
    `format is one of ${known}`,
    ({ format }) => format !== undefined && !words(known).includes(format),
    taking({ ...STRING, format: "hostname" }),
  );

const rootIsObject = rootRule(
  "the root is typed as an object",
  ({ type }) => type !== "object",
  tool({ properties: { value: STRING } }),
);

const rootLacks = (keywords) =>
  rootRule(
    `the root has no ${keywords}`,
    hasAny(words(keywords)),
    tool(object({ a: STRING, b: STRING }, { anyOf: [{ required: ["a"] }, { required: ["b"] }] })),
  );

const ajv = new Ajv({ strict: false });
const passesMetaschema = rootRule(
  "it passes the 2020-12 metaschema",
  ({ $schema, ...schema }) => !ajv.validateSchema(schema),
  taking({ type: "number", minimum: 0, exclusiveMinimum: true }),
);

const arraysHaveItems = nodeRule(
  "an array has items",
  (schema) => typesOf(schema).includes("array") && !("items" in schema),
  taking({ type: "array" }),
);

const itemsIsNoList = nodeRule(
  "items is not a list",
  ({ items }) => Array.isArray(items),
  taking(list([STRING, INTEGER], { minItems: 2, additionalItems: false })),
);

const requiredIsDeclared = nodeRule(
  "required names are declared beside it",
  (schema) => [schema.required ?? []].flat().some((name) => !namesOf(schema).includes(name)),
  taking(object({ a: STRING }, { required: ["b"] })),
);

const noBooleanSchema = {
  says: "only additionalProperties is a boolean schema",
  example: taking(true),
  faults: (_, places) =>
    places
      .filter((it) => typeof it.schema === "boolean" && it.keyword !== "additionalProperties")
      .map(({ at }) => at),
};

const noEmptyChoice = nodeRule(
  "no enum or union is empty",
  (schema) => [schema.enum, schema.anyOf, schema.oneOf].some((it) => it?.length === 0),
  tool(object({ value: { ...STRING, enum: [] }, other: STRING })),
);

const noLookaround = nodeRule(
  "no pattern looks around",
  ({ pattern = "" }) => /(?<!\\)\(\?<?[=!]/.test(pattern),
  matching("^(?!x)[a-z]+$"),
);

const isAnchored = nodeRule(
  "a pattern is anchored at both ends",
  ({ pattern }) => {
    if (pattern === undefined) return false;
    let bare = pattern.replace(/\\./g, "x").replace(/\[[^\]]*\]/g, "x");
    while (/\([^()]*\)/.test(bare)) bare = bare.replace(/\([^()]*\)/g, "x");
    return !bare.split("|").every((branch) => /^\^.*\$$/s.test(branch));
  },
  matching("^a|b$"),
);

const ENDLESS = taking(
  { $ref: "#/$defs/link" },
  {
    required: [],
    $defs: { link: object({ next: { $ref: "#/$defs/link" } }, { required: ["next"] }) },
  },
);
const TREE = tool(object({ name: STRING, children: list({ $ref: "#" }) }));

/** What a value cannot be written without. Every branch of a union counts. */
const unavoidable = (schema, root) => [
  ...(schema.$ref ? [follow(root, schema.$ref)] : []),
  ...[schema.required ?? []].flat().map((name) => schema.properties?.[name]),
  ...(schema.minItems > 0 ? [schema.items] : []),
  ...branchesOf(schema),
  ...(schema.allOf ?? []),
];

const recursionCanEnd = rootRule(
  "a cycle passes through an optional property or a list that may be empty",
  (root) => hasCycle(root, unavoidable),
  ENDLESS,
);

const depthAtMost = (most) =>
  rootRule(
    `at most ${most} levels of objects`,
    (root) => heaviestPath(root, (schema) => Number("properties" in schema)) > most,
    tool(nested(most + 1)),
  );

const referenceStandsAlone = (isHarmless) =>
  nodeRule(
    "a $ref has no sibling that counts",
    (schema) => "$ref" in schema && !Object.keys(schema).every(isHarmless),
    taking({ ...WORD, type: "string", enum: ["a"] }, WITH_WORD),
  );

const geminiName = toolName(/^[A-Za-z_][\w.:-]{0,127}$/, "3d");
const shortName = toolName(/^[\w-]{1,64}$/, "files.read");

const holdsHuge = (value) => [value].flat().some((it) => Math.abs(it) >= 2 ** 53 && it === +it);
const noHugeNumbers = nodeRule(
  "no number is too large for a double to hold exactly",
  (schema) => Object.values(schema).some(holdsHuge),
  taking({ ...INTEGER, minimum: 0, maximum: 2 ** 63 }),
);

const noSlashInEnums = nodeRule(
  "no enum member has a slash",
  (schema) =>
    [...(schema.enum ?? []), schema.const].some((it) => typeof it === "string" && it.includes("/")),
  taking({ ...STRING, enum: ["text/plain", "text/html"] }),
);

const shortDescription = rule(
  "a tool's description has at most 1,024 characters",
  ({ description }) => description?.length > 1024,
  { ...taking(STRING), description: "A long story. ".repeat(80) },
);

const OPENAI = {
  refuses: [
    shortName,
    rootIsObject,
    rootRule(
      "the root has properties",
      (root) => !("properties" in root),
      tool({ type: "object" }),
    ),
    rootLacks("oneOf anyOf allOf enum not"),
    arraysHaveItems,
    passesMetaschema,
    nodeRule(
      "an $id is a URI reference",
      ({ $id = "" }) => /[^\w\-.~:/?#[\]@!$&'()*+,;=%]/.test($id),
      taking(STRING, { $id: "my tool" }),
    ),
    noLookaround,
    noHugeNumbers,
  ],
  mangles: [],
};

const AZURE_OPENAI = { refuses: [...OPENAI.refuses, shortDescription], mangles: [] };

const MISTRAL = { refuses: [shortName, rootIsObject, passesMetaschema], mangles: [] };

const VLLM = {
  refuses: [
    noLookaround,
    never(
      "multipleOf uniqueItems contains minContains maxContains propertyNames patternProperties",
      taking({ ...INTEGER, multipleOf: 2 }),
    ),
    {
      ...formats(
        `email date time date-time duration ipv4 ipv6 hostname uuid uri uri-reference uri-template
         json-pointer relative-json-pointer`.replace(/\s+/g, " "),
      ),
      example: taking({ ...STRING, format: "password" }),
    },
    nodeRule(
      "no length stands beside a pattern or a format",
      (it) => hasAny(["pattern", "format"])(it) && hasAny(["minLength", "maxLength"])(it),
      taking({ ...STRING, pattern: "^[a-z]+$", minLength: 1 }),
    ),
  ],
  mangles: [never("allOf", taking({ allOf: [STRING, { minLength: 1 }] }))],
};

const OLLAMA = {
  refuses: [noBooleanSchema],
  mangles: [
    nodeRule(
      "only the keywords that Ollama has fields for",
      hasOther(words("anyOf type items description enum properties required")),
      taking({ ...INTEGER, maximum: 9 }),
    ),
    rootRule(
      "the root has no description, union or enum",
      hasAny(["description", "anyOf", "enum"]),
      taking(STRING, { description: "Give one." }),
    ),
  ],
};

const GEMINI_JSON = {
  refuses: [
    geminiName,
    rootIsObject,
    recursionCanEnd,
    referenceStandsAlone((keyword) => keyword.startsWith("$")),
    itemsIsNoList,
    passesMetaschema,
    requiredIsDeclared,
  ],
  mangles: [
    nodeRule(
      "no branch of anyOf is a $ref",
      (schema, { keyword }) => keyword === "anyOf" && "$ref" in schema,
      taking({ anyOf: [WORD, INTEGER] }, WITH_WORD),
    ),
    never(
      `const pattern minLength maxLength exclusiveMinimum exclusiveMaximum multipleOf uniqueItems
       contains minProperties maxProperties patternProperties propertyNames allOf not if`,
      taking({ ...STRING, minLength: 2 }),
    ),
  ],
};

const VERTEX = {
  refuses: [
    toolName(/^[A-Za-z_][\w.:-]{0,63}$/, "3d"),
    rootIsObject,
    nodeRule(
      "a $ref names a direct child of $defs",
      ({ $ref }) => $ref !== undefined && !/^#\/\$defs\/[^/]+$/.test($ref),
      tool(object({ a: STRING, b: { $ref: "#/properties/a" } })),
    ),
    depthAtMost(32),
    nodeRule(
      "anyOf is its node's only field",
      (schema) => "anyOf" in schema && hasOther(["anyOf"])(schema),
      taking({ description: "Either.", anyOf: [STRING, INTEGER] }),
    ),
    nodeRule(
      "there is one type, and it is not null",
      (schema) =>
        !hasAny(["anyOf", "$ref"])(schema) &&
        (typeof schema.type !== "string" || schema.type === "null"),
      taking({ type: ["string", "integer"] }),
    ),
    nodeRule(
      "an enum holds strings",
      (schema) =>
        "enum" in schema &&
        (schema.type !== "string" || schema.enum.some((it) => typeof it !== "string")),
      taking({ ...INTEGER, enum: [1, 2] }),
    ),
    nodeRule(
      "only objects have properties",
      (schema) => hasAny(["properties", "required"])(schema) && schema.type !== "object",
      taking({ ...STRING, properties: { a: STRING } }),
    ),
    nodeRule(
      "a nested object declares a property",
      (schema, { at }) => at !== "#" && schema.type === "object" && namesOf(schema).length === 0,
      taking({ type: "object" }),
    ),
    arraysHaveItems,
    itemsIsNoList,
    requiredIsDeclared,
    noBooleanSchema,
  ],
  mangles: [
    nodeRule(
      "only the supported fields",
      hasOther(
        words("type nullable required format description properties items enum anyOf $ref $defs"),
      ),
      taking({ ...INTEGER, minimum: 1 }),
    ),
    nodeRule(
      "a parameter's name is an identifier of up to 64",
      (schema, { at }) =>
        at === "#" && namesOf(schema).some((it) => !/^[A-Za-z_]\w{0,63}$/.test(it)),
      tool(object({ "dry-run": STRING })),
    ),
  ],
};

const BEDROCK = {
  refuses: [
    shortName,
    rule("a description is not empty", ({ description }) => description === "", {
      ...taking(STRING),
      description: "",
    }),
    rootIsObject,
    rootRule(
      "the root holds only type, properties and required",
      hasOther(["type", "properties", "required"]),
      taking(WORD, WITH_WORD),
    ),
    rootRule(
      "top-level names are ones that Claude takes",
      (root) => namesOf(root).some((name) => !/^[\w.-]{1,64}$/.test(name)),
      tool(object({ "filter[id]": STRING })),
    ),
    passesMetaschema,
    noHugeNumbers,
  ],
  mangles: [],
};

const XAI = {
  refuses: [
    rootRule("no reference is circular", (root) => hasCycle(root, appliedBy), TREE),
    noEmptyChoice,
    noBooleanSchema,
    never("minContains maxContains", taking(list(STRING, { contains: STRING, minContains: 1 }))),
    itemsIsNoList,
    rootRule(
      "each branch of a root union is plainly an object",
      (root) => branchesOf(root).some((it) => it.type !== "object" || branchesOf(it).length > 0),
      rootLacks("anyOf").example,
    ),
    nodeRule(
      "no enum holds null",
      (schema) => schema.enum?.includes(null),
      taking({ enum: ["a", null] }),
    ),
    noSlashInEnums,
    noLookaround,
    nodeRule(
      "no pattern has a backreference, \\b, \\p or inline flags",
      ({ pattern = "" }) => /\\[1-9kbBpP]|\(\?[a-z-]+[:)]/.test(pattern.replaceAll("\\\\", "")),
      matching("^([a-z])\\1$"),
    ),
  ],
  mangles: [
    nodeRule(
      "a free-form object says that it is open",
      (schema, { at }) =>
        at !== "#" &&
        typesOf(schema).includes("object") &&
        !hasAny(words("properties additionalProperties anyOf oneOf allOf $ref"))(schema),
      taking({ type: "object" }),
    ),
    isAnchored,
    never("not if", taking({ ...STRING, not: { const: "root" } })),
    nodeRule(
      "allOf has one member",
      ({ allOf }) => allOf?.length > 1,
      taking({ allOf: [STRING, { minLength: 1 }] }),
    ),
    nodeRule(
      "lengths are at most 2,048, item counts 256 and property counts 64",
      (it) =>
        [it.minLength, it.maxLength].some((bound) => bound > 2048) ||
        [it.minItems, it.maxItems].some((bound) => bound > 256) ||
        [it.minProperties, it.maxProperties].some((bound) => bound > 64),
      taking(list(STRING, { maxItems: 257 })),
    ),
    formats("date time date-time email uuid ipv4 ipv6 uri"),
  ],
};

const kindOf = (value) => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

const MOONSHOT = {
  refuses: [
    toolName(/^[A-Za-z][\w-]*$/, "_private"),
    nodeRule(
      "each subschema has a type",
      (schema, { keyword }) =>
        !hasAny(["type", "anyOf", "$ref"])(schema) &&
        (Object.keys(schema).length > 0 || !["", "additionalProperties"].includes(keyword)),
      taking({ description: "Anything." }),
    ),
    noBooleanSchema,
    nodeRule(
      "type is not beside anyOf or $ref",
      (schema) => "type" in schema && hasAny(["anyOf", "$ref"])(schema),
      taking({ ...STRING, anyOf: ["a", "b"].map((it) => ({ ...STRING, enum: [it] })) }),
    ),
    rootRule(
      "a $ref and its target do not both have a description",
      (root) =>
        placesIn(root).some(
          ({ schema }) =>
            schema.$ref && schema.description && follow(root, schema.$ref)?.description,
        ),
      taking({ ...WORD, description: "A." }, { $defs: { word: { ...STRING, description: "B." } } }),
    ),
    nodeRule(
      "a $ref is # or leads into $defs",
      ({ $ref = "#" }) => $ref !== "#" && !$ref.startsWith("#/$defs/"),
      taking({ $ref: "#/definitions/word" }, { definitions: { word: STRING } }),
    ),
    nodeRule(
      "$defs is at the root",
      (schema, { at }) => at !== "#" && "$defs" in schema,
      taking({ ...STRING, ...WITH_WORD }),
    ),
    recursionCanEnd,
    nodeRule(
      "no property is named like one of five keywords",
      ({ properties }) =>
        hasAny(words("$defs $ref anyOf required additionalProperties"))(properties ?? {}),
      taking(object({ required: STRING })),
    ),
    requiredIsDeclared,
    nodeRule(
      "the members of an enum have one type",
      (schema) => new Set(schema.enum?.map(kindOf)).size > 1,
      taking({ type: ["string", "integer"], enum: ["a", 1] }),
    ),
    never(
      `oneOf allOf not if then else const format exclusiveMinimum exclusiveMaximum multipleOf
       uniqueItems prefixItems pattern`,
      taking({ ...INTEGER, multipleOf: 2 }),
    ),
    itemsIsNoList,
    rootRule(
      "at most 100 properties",
      (root) => total(root, (schema) => namesOf(schema).length) > 100,
      taking(object(fields(100))),
    ),
    depthAtMost(5),
    nodeRule(
      "at most 10 branches",
      ({ anyOf }) => anyOf?.length > 10,
      taking({
        anyOf: range(11, (it) => object({ [`p${it}`]: STRING }, { required: [`p${it}`] })),
      }),
    ),
    rootRule(
      "at most 500 enum values",
      (root) => total(root, (schema) => schema.enum?.length ?? 0) > 500,
      taking({ ...STRING, enum: range(501, (index) => `v${index}`) }),
    ),
    rootRule(
      "at most 120,000 bytes",
      (root) => bytesOf(root) > 120_000,
      taking({ ...STRING, description: "A long story. ".repeat(9000) }),
    ),
  ],
  mangles: [],
};

const repeats = ({ minLength = 0, maxLength = 0, minItems = 0, maxItems = 0 }) =>
  Math.max(1, minLength, maxLength, minItems, maxItems);

const LLAMA_CPP = {
  refuses: [
    noBooleanSchema,
    noEmptyChoice,
    nodeRule("a $ref starts with #/", ({ $ref = "#/" }) => !$ref.startsWith("#/"), TREE),
    isAnchored,
    nodeRule(
      "a length or an item count is below 2,000",
      (schema) => repeats(schema) >= 2000,
      taking({ ...STRING, maxLength: 2000 }),
    ),
  ],
  mangles: [
    // Reported of some builds. Those of `make decoders` compile these three.
    noLookaround,
    rootRule(
      "nested lengths and counts multiply to below 2,000",
      (root) => heaviestPath(root, (schema) => Math.log(repeats(schema))) > Math.log(1999.5),
      taking(list({ ...STRING, maxLength: 100 }, { maxItems: 50 })),
    ),
    nodeRule(
      "properties is not empty",
      (schema) => "properties" in schema && namesOf(schema).length === 0,
      tool(object({})),
    ),
    referenceStandsAlone((keyword) =>
      /^(\$.*|definitions|title|description|default)$/.test(keyword),
    ),
    nodeRule(
      "a union has no properties beside it",
      (schema) => branchesOf(schema).length > 0 && "properties" in schema,
      taking(rootLacks("anyOf").example.inputSchema),
    ),
    nodeRule(
      "items is not beside prefixItems",
      (schema) => "items" in schema && "prefixItems" in schema,
      taking(list(STRING, { prefixItems: [INTEGER] })),
    ),
    nodeRule(
      "only integers have bounds",
      (schema) =>
        hasAny(words("minimum maximum exclusiveMinimum exclusiveMaximum"))(schema) &&
        (typesOf(schema).includes("number") || !typesOf(schema).includes("integer")),
      taking({ type: "number", minimum: 0 }),
    ),
    formats("date time date-time uuid"),
    never(
      "not if uniqueItems contains patternProperties",
      taking(list(STRING, { uniqueItems: true })),
    ),
  ],
};

/** Codex deletes every description of a schema that is larger, and then whole subschemas. */
export const codexStrips = ({ inputSchema }) => bytesOf(codex(inputSchema)) > 5000;

const CODEX = {
  // Codex passes its tools on to OpenAI, so that vendor's rules hold for what it keeps.
  refuses: [itemsIsNoList, rootIsObject, rootLacks("oneOf anyOf allOf enum not")],
  mangles: [
    nodeRule(
      "only the keywords that Codex keeps",
      hasOther([...CODEX_KEYWORDS, "const", "x-mcp-header"]),
      taking({ ...INTEGER, maximum: 9 }),
    ),
    noBooleanSchema,
    arraysHaveItems,
    nodeRule(
      "an enum or a const has a type",
      (schema) => hasAny(["enum", "const"])(schema) && !("type" in schema),
      taking({ enum: [1, 2] }),
    ),
    nodeRule(
      "a description is on a node that hints at a type",
      (schema) => "description" in schema && !("description" in codex(schema)),
      taking({ description: "Anything." }),
    ),
    rule(
      "at most 5,000 bytes",
      codexStrips,
      taking({ ...STRING, description: "A long story. ".repeat(400) }),
    ),
    toolName(/^\w{1,64}$/, "read-file"),
  ],
};

/** What OpenCode rewrites, for one vendor or another, into something that means less or else. */
export const OPENCODE = [
  nodeRule(
    "an enum holds only strings",
    (schema) => schema.enum?.some((it) => typeof it !== "string"),
    taking({ enum: [1, 2, null] }),
  ),
  nodeRule(
    "type is no list",
    ({ type }) => Array.isArray(type),
    taking({ type: ["string", "null"] }),
  ),
  nodeRule(
    "items have a type",
    (schema, { keyword }) => keyword === "items" && !hasAny(["type", "anyOf"])(schema),
    taking(list({})),
  ),
  never("$ref prefixItems const", taking({ ...WORD, description: "A word." }, WITH_WORD)),
  rootRule("the root has properties", (root) => !root.properties, tool({ type: "object" })),
  arraysHaveItems,
  itemsIsNoList,
  noBooleanSchema,
  shortName,
];

export const RULES = {
  openai: OPENAI,
  "azure-openai": AZURE_OPENAI,
  "gemini-json": GEMINI_JSON,
  vertex: VERTEX,
  bedrock: BEDROCK,
  xai: XAI,
  moonshot: MOONSHOT,
  mistral: MISTRAL,
  "llama-cpp": LLAMA_CPP,
  vllm: VLLM,
  ollama: OLLAMA,
  codex: CODEX,
};

/** For the targets whose other rules are written beside the corpus. */
export const FURTHER_RULES = {
  portable: [noHugeNumbers, noSlashInEnums, shortDescription],
  "openai-strict": [noHugeNumbers],
  anthropic: [noHugeNumbers],
  "anthropic-strict": [noHugeNumbers],
};

/** Each rule that `tool` breaks, with the first place where it does. */
export function faults(rules, tool) {
  const places = placesIn(tool.inputSchema);
  return rules.flatMap(({ says, faults }) =>
    faults(tool, places)
      .slice(0, 1)
      .map((at) => `${says}: ${at}`),
  );
}
