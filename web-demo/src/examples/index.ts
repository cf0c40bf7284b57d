import { type Kind, type SourceFile, type Workspace, withDefaults } from "../state/workspace";
import headers from "./headers.json?raw";
import hotel from "./hotel.proto?raw";
import maps from "./maps.json?raw";
import nullable from "./nullable.json?raw";
import operations from "./operations.graphql?raw";
import scalars from "./scalars.json?raw";
import schema from "./schema.graphql?raw";
import tracker from "./tracker.json?raw";

export interface Example {
  title: string;
  summary: string;
  workspace: Workspace;
  /** A telling call of each tool, in the source's terms. */
  calls: Record<string, object>;
}

function json(text: string, target: string, view?: Workspace["view"]): Workspace {
  return withDefaults({
    kind: "json",
    files: [{ name: "tools.json", role: "tools", text }],
    target,
    view,
  });
}

/** What each kind of source starts with. */
export const FIRST_EXAMPLES: Record<Kind, Example> = {
  json: {
    title: "An issue tracker",
    summary: "Three ordinary tools, and who refuses them.",
    workspace: json(tracker, "openai-strict"),
    calls: {
      update_ticket: { id: 42, labels: { team: "billing", area: "refunds" }, priority: 1 },
      "tickets.search": { words: "refund failed" },
      add_comment: { id: 42, body: "Fixed in the next release." },
    },
  },
  graphql: {
    title: "A recursive filter",
    summary: "GraphQL operations, for a target without references.",
    workspace: withDefaults({
      kind: "graphql",
      files: [
        { name: "operations.graphql", role: "operations", text: operations },
        { name: "schema.graphql", role: "schema", text: schema },
        { name: "scalars.json", role: "scalars", text: scalars },
      ],
      target: "gemini",
    }),
    calls: {
      FindBooks: { where: { or: [{ genre: "HISTORY" }, { title: "Dune" }] }, first: 5 },
      LendBook: { book: "b-17", until: "2027-03-01" },
    },
  },
  protobuf: {
    title: "A FieldMask update",
    summary: "A gRPC method, whose mask is checked.",
    workspace: withDefaults({
      kind: "protobuf",
      files: [{ name: "hotel.proto", role: "proto", text: hotel }],
      encoding: "pbjson",
      target: "openai-strict",
      view: "call",
    }),
    calls: {
      UpdateRoom: {
        room: { name: "rooms/12", nightlyCents: "14900", amenities: { view: "sea" } },
        updateMask: "nightlyCents,amenities",
      },
      GetRoom: { name: "rooms/12" },
    },
  },
};

export const EXAMPLES: Example[] = [
  FIRST_EXAMPLES.json,
  {
    title: "Nullable arguments",
    summary: "Three spellings of null, and clearing a field.",
    workspace: json(nullable, "gemini"),
    calls: { edit_event: { id: "ev-7", room: null, seats: 12 } },
  },
  {
    title: "Maps under strict mode",
    summary: "Open objects, where every object must be closed.",
    workspace: json(maps, "openai-strict"),
    calls: {
      deploy: {
        image: "shop:1.4",
        env: { LOG_LEVEL: "debug" },
        replicas: { "eu-west": 3 },
        metadata: { owner: { team: "web" } },
      },
    },
  },
  FIRST_EXAMPLES.graphql,
  FIRST_EXAMPLES.protobuf,
  {
    title: "Header parameters",
    summary: "Arguments that are mirrored into HTTP headers.",
    workspace: json(headers, "anthropic", "call"),
    calls: { run_query: { region: "eu-west", tenant: "Café Müller", sql: "select 1" } },
  },
];

export function isExampleFile({ text }: SourceFile): boolean {
  return EXAMPLES.some(({ workspace }) => workspace.files.some((file) => file.text === text));
}

/** The call that goes with an example's tool, for as long as the example is unchanged. */
export function exampleArguments(files: SourceFile[], tool: string): object | undefined {
  if (!files.every(isExampleFile)) return undefined;
  return EXAMPLES.find(({ calls }) => Object.hasOwn(calls, tool))?.calls[tool];
}
