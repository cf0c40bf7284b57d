// The page rewords the core's advice by matching it, so each pattern meets the real message here.
// No browser is needed.

import { expect, test } from "@playwright/test";
import { fit } from "toolshape";
import { fromGraphQL } from "toolshape/graphql";
import { fromOpenAPI } from "toolshape/openapi";
import { fromProtobuf } from "toolshape/protobuf";
import { CONTROLS, inPageTerms } from "../src/engine/advice.ts";

const tool = { name: "t", inputSchema: { type: "object", properties: { a: { type: "string" } } } };
const schema = "scalar Day type Query { on(day: Day): String }";
const importing = 'syntax = "proto3"; import "b/c.proto";';
const document = `
  openapi: 3.1.0
  paths: { /a: { get: { parameters: [{ $ref: "other.yaml" }] } } }`;

/** What makes the core give each piece of advice, and how the page must put it. */
const CASES = [
  [
    () => fit(tool, { target: "openai-strict", nullable: "omit" }),
    /^Spelling of null, under Options: `openai-strict`/,
  ],
  [
    () => fit(tool, { target: "gemini", nullable: "type-array" }),
    /as “Spelling of null”, under Options, spells it/,
  ],
  [() => fit(tool, { namePrefix: 999 }), /^Host's name prefix, under Options: /],
  [
    () => fromGraphQL({ schema, operations: "query On($day: Day) { on(day: $day) }" }),
    /map each in the file `scalars.json`$/,
  ],
  [() => fromOpenAPI({ document }), /`other.yaml`, which is not in this workspace; press Open/],
  [
    () => fromGraphQL({ schema, operations: "fragment F on Query { on }" }),
    /write or open at least one query/,
  ],
  [
    () => fromProtobuf({ files: { "a.proto": importing } }),
    /paste it into a new file of that name$/,
  ],
  [
    () => fromProtobuf({ files: { "a.proto": importing, "c.proto": "" } }),
    /"c.proto" is meant, rename it with the pencil beside the file tabs$/,
  ],
  [
    () => fit(tool, { limits: { inputBytes: 5 } }),
    /raise the limit `inputBytes` in the command or the library/,
  ],
];

function messagesOf(run) {
  try {
    return run().findings.map(({ message }) => message);
  } catch (error) {
    return [error.message];
  }
}

test("each piece of the core's advice is put in the page's terms", () => {
  for (const [run, expected] of CASES) {
    expect(messagesOf(run).map(inPageTerms)).toContainEqual(expect.stringMatching(expected));
  }
});

test("every pattern has a case", () => {
  const messages = CASES.flatMap(([run]) => messagesOf(run));
  for (const [pattern] of CONTROLS) expect(messages).toContainEqual(expect.stringMatching(pattern));
});
