import { json } from "@codemirror/lang-json";
import { type Language, StreamLanguage } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";

// The others than JSON only colour the text. Syntax errors come from toolshape itself.

const graphql = simpleMode({
  start: [
    { regex: /"""/, token: "comment", next: "description" },
    { regex: /#.*/, token: "comment" },
    { regex: /"(?:[^\\"]|\\.)*"(?=:)/, token: "propertyName" },
    { regex: /"(?:[^\\"]|\\.)*"?/, token: "string" },
    { regex: /[$@]\w+/, token: "propertyName" },
    { regex: /-?\d[\d.]*|(?:true|false|null)\b/, token: "number" },
    {
      regex:
        /(?:query|mutation|subscription|fragment|on|type|input|enum|interface|union|scalar|schema|extend|implements|directive)(?= [\w@{])/,
      token: "keyword",
    },
    { regex: /[A-Z]\w*/, token: "typeName" },
    { regex: /\w+/, token: null },
  ],
  description: [
    { regex: /.*?"""/, token: "comment", next: "start" },
    { regex: /.+/, token: "comment" },
  ],
  languageData: { commentTokens: { line: "#" } },
});

const protobuf = simpleMode({
  start: [
    { regex: /\/\*/, token: "comment", next: "comment" },
    { regex: /\/\/.*/, token: "comment" },
    { regex: /"(?:[^\\"]|\\.)*"(?=:)/, token: "propertyName" },
    { regex: /"(?:[^\\"]|\\.)*"?|'(?:[^\\']|\\.)*'?/, token: "string" },
    { regex: /-?\d[\w.]*|(?:true|false)\b/, token: "number" },
    {
      regex:
        /(?:syntax|edition|package|import|option|message|enum|service|rpc|returns|stream|oneof|map|repeated|optional|required|reserved|extend)\b/,
      token: "keyword",
    },
    {
      regex: /[A-Z]\w*|(?:string|bytes|bool|float|double|[su]?int\d\d|s?fixed\d\d)\b/,
      token: "typeName",
    },
    { regex: /\w+/, token: null },
  ],
  comment: [
    { regex: /.*?\*\//, token: "comment", next: "start" },
    { regex: /.+/, token: "comment" },
  ],
  languageData: { commentTokens: { line: "//" } },
});

export const LANGUAGES = {
  json: json().language,
  openapi: StreamLanguage.define(yaml),
  graphql: StreamLanguage.define(graphql),
  protobuf: StreamLanguage.define(protobuf),
} satisfies Record<string, Language>;

export type LanguageName = keyof typeof LANGUAGES;
