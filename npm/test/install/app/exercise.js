// Uses each part of the package, in whatever runtime this is.

import { fit, fitOutput } from "toolshape";
import { toolshapeMiddleware } from "toolshape/ai";
import { compose } from "toolshape/compose";
import { diff } from "toolshape/diff";
import { fitFetch } from "toolshape/fetch";
import { fromGraphQL } from "toolshape/graphql";
import { withToolshape } from "toolshape/mcp";
import { fromOpenAPI } from "toolshape/openapi";
import { fromProtobuf } from "toolshape/protobuf";
import { bm25 } from "toolshape/search";

export const books = () =>
  fromGraphQL({
    schema: "type Query { title(id: ID!): String }",
    operations: "query GetTitle($id: ID!) { title(id: $id) }",
  });

export const shelves = () =>
  fromProtobuf({
    files: {
      "shelf.proto": `syntax = "proto3";
        message Book { string title = 1; }
        service Shelf { rpc Add(Book) returns (Book); }`,
    },
  });

const tides = () =>
  fromOpenAPI({
    document:
      "openapi: 3.1.0\npaths: { /tides: { get: { parameters: [{ name: at, in: query, schema: { type: string } }] } } }",
  });

const counting = (maximum) => ({ name: "count", inputSchema: { properties: { n: { maximum } } } });

export function exercise() {
  const labels = { type: "object", additionalProperties: { type: "string" } };
  const inputSchema = compose(
    { properties: { id: { type: "integer", minimum: 1 } }, required: ["id"] },
    { properties: { labels }, required: ["labels"] },
  );
  const { tools, call } = fit({ name: "label", inputSchema }, { target: "openai-strict" });
  const label = (id) => call("label", { id, labels: [{ key: "team", value: "billing" }] });
  return {
    labelsType: tools[0].inputSchema.properties.labels.type,
    restored: label(7).arguments,
    refusedAt: label(0).errors[0].path,
    graphql: requestFor(books(), { id: "b1" }).variables,
    openapi: requestFor(tides(), { at: "a b" }).path,
    protobuf: requestFor(shelves(), { title: "Emma" }).body,
    search: bm25.index(["tide", "shelves"].map((name) => ({ name, title: "", description: "" })))(
      "shelves",
      2,
    ),
    diff: diff(...[9, 5].map(counting))[0].example,
    adapter: listedThroughAdapter({ name: "a.b", inputSchema }).name,
    output: fitOutput({ type: "integer" }).parse({ value: 7 }).value,
    clients: namesSentToModels({ name: "a.b", type: "function", inputSchema }),
    trap: kindOfTrapIn(() => label(7)),
    afterTrap: label(7).arguments,
  };
}

function requestFor(catalog, args) {
  const { tools, call } = fit(catalog);
  return call(tools[0].name, args).request;
}

function listedThroughAdapter(tool) {
  const sent = [];
  const wire = { send: async (message) => sent.push(message) };
  const server = withToolshape(wire, { target: "openai-strict" });
  server.onmessage = ({ id }) => server.send({ jsonrpc: "2.0", id, result: { tools: [tool] } });
  wire.onmessage({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  return sent[0].result.tools[0];
}

/** The model never answers, since workerd allows no I/O while a module loads. */
function namesSentToModels(tool) {
  const names = [];
  const receive = ({ tools }) => new Promise(() => names.push(tools[0].name));
  const fetch = fitFetch({ fetch: (_, { body }) => receive(JSON.parse(body)) });
  fetch("/v1/responses", { method: "POST", body: JSON.stringify({ tools: [tool] }) });
  const model = { provider: "openai", doGenerate: receive };
  toolshapeMiddleware().wrapGenerate({ model, params: { prompt: [], tools: [tool] } });
  return names;
}

/** Wasm has its answer decoded while it holds a lock, which an abrupt exit leaves shut for good. */
function kindOfTrapIn(operation) {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
  try {
    operation();
  } catch (error) {
    return error.kind;
  } finally {
    TextDecoder.prototype.decode = decode;
  }
}
