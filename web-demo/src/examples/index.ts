import { type Kind, type SourceFile, type Start, startFrom } from "../state/workspace";
import answer from "./answer.json?raw";
import headers from "./headers.json?raw";
import hotel from "./hotel.proto?raw";
import maps from "./maps.json?raw";
import nullable from "./nullable.json?raw";
import operations from "./operations.graphql?raw";
import parcels from "./parcels.yaml?raw";
import ports from "./ports.json?raw";
import scalars from "./scalars.json?raw";
import schema from "./schema.graphql?raw";
import tracker from "./tracker.json?raw";

export interface Example extends Start {
  summary: string;
  /** A telling call of each tool, in the source's terms. */
  calls: Record<string, object>;
  /** What the server answers, for some tools. */
  replies?: Record<string, object>;
}

function json(name: string, text: string, target: string, view?: string): Start {
  return startFrom(
    { kind: "json", files: [{ name: "tools.json", role: "tools", text }], target, view },
    name,
  );
}

/** What each kind of source starts with. */
export const FIRST_EXAMPLES: Record<Kind, Example> = {
  json: {
    summary: "Three ordinary tools, and who refuses them.",
    ...json("An issue tracker", tracker, "openai-strict"),
    calls: {
      update_ticket: { id: 42, labels: { team: "billing", area: "refunds" }, priority: 1 },
      "tickets.search": { words: "refund failed" },
      add_comment: { id: 42, body: "Fixed in the next release." },
    },
  },
  openapi: {
    summary: "REST operations, with a path, a query and a body.",
    ...startFrom(
      {
        kind: "openapi",
        files: [{ name: "parcels.yaml", role: "openapi", text: parcels }],
        target: "openai-strict",
      },
      "A parcel service",
    ),
    calls: {
      listParcels: { status: ["packed", "in transit"], limit: 20 },
    },
    replies: { listParcels: { status: 200, body: [{ id: "p-31", status: "packed" }] } },
  },
  graphql: {
    summary: "GraphQL operations, for a target without references.",
    ...startFrom(
      {
        kind: "graphql",
        files: [
          { name: "operations.graphql", role: "operations", text: operations },
          { name: "schema.graphql", role: "schema", text: schema },
          { name: "scalars.json", role: "scalars", text: scalars },
        ],
        target: "gemini",
      },
      "A recursive filter",
    ),
    calls: {
      FindBooks: { where: { or: [{ genre: "HISTORY" }, { title: "Dune" }] }, first: 5 },
      LendBook: { book: "b-17", until: "2027-03-01" },
    },
    replies: {
      FindBooks: { data: { books: [{ id: "b-17", title: "Dune" }] } },
      LendBook: {
        data: { lend: null },
        errors: [{ message: "The book is on loan.", path: ["lend"] }],
      },
    },
  },
  protobuf: {
    summary: "A gRPC method, whose mask is checked.",
    ...startFrom(
      {
        kind: "protobuf",
        files: [{ name: "hotel.proto", role: "proto", text: hotel }],
        encoding: "pbjson",
        target: "openai-strict",
        view: "call",
      },
      "A FieldMask update",
    ),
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
    summary: "Three spellings of null, and clearing a field.",
    ...json("Nullable arguments", nullable, "gemini"),
    calls: { edit_event: { id: "ev-7", room: null, seats: 12 } },
  },
  {
    summary: "Open objects, where every object must be closed.",
    ...json("Maps under strict mode", maps, "openai-strict"),
    calls: {
      deploy: {
        image: "shop:1.4",
        env: { LOG_LEVEL: "debug" },
        replicas: { "eu-west": 3 },
        metadata: { owner: { team: "web" } },
      },
    },
  },
  {
    summary: "A response_format whose root is a list.",
    ...json("A structured output", answer, "openai-strict", "call"),
    calls: { invoices: [{ number: "A-1042", totals: { EUR: 129.5 } }] },
  },
  {
    summary: "A server's answer that clients would throw away.",
    ...json("A result that is mended", ports, "mcp", "result"),
    calls: { list_ports: { country: "GB" } },
    replies: {
      list_ports: {
        structuredContent: [
          { name: "Oban", berths: 4 },
          { name: "Mallaig", berths: "unknown" },
        ],
      },
    },
  },
  FIRST_EXAMPLES.openapi,
  FIRST_EXAMPLES.graphql,
  FIRST_EXAMPLES.protobuf,
  {
    summary: "Arguments that are mirrored into HTTP headers.",
    ...json("Header parameters", headers, "anthropic", "call"),
    calls: { run_query: { region: "eu-west", tenant: "Café Müller", sql: "select 1" } },
  },
];

export function isExampleFile({ text }: SourceFile): boolean {
  return EXAMPLES.some(({ work }) => work.files.some((file) => file.text === text));
}

/** The call and the reply that go with an example's tool, for as long as the example is unchanged. */
export function exampleOf(
  files: SourceFile[],
  tool: string,
): { call?: object; reply?: object } | undefined {
  if (!files.every(isExampleFile)) return undefined;
  const example = EXAMPLES.find(({ calls }) => Object.hasOwn(calls, tool));
  return example && { call: example.calls[tool], reply: example.replies?.[tool] };
}
