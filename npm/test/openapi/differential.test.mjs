// Requests beside those of swagger-client's `buildRequest`, for generated arguments.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fit } from "toolshape";
import { fromOpenAPI } from "toolshape/openapi";
import { seeded } from "../generate.mjs";
import { SwaggerClient } from "./peers/index.mjs";

const ROUNDS = 40;
const FORM = "application/x-www-form-urlencoded";
const ASCII = [..."abZ09 -._~:/?#[]@!$&'()*+,;=%\"<>\\^`{|}"];
const ANY = [...ASCII, "ü", "日", "😀", "\n", "%2F"];
const random = seeded(1);

function generator(shape, alphabet) {
  const some = (make) => Array.from({ length: 1 + random.below(3) }, (_, at) => make(at));
  const text = () => `x${some(() => random.among(alphabet)).join("")}x`;
  const scalar = () => random.among([text, text, text, () => random.below(99) - 9.5, () => true])();
  const object = () => Object.fromEntries(some((at) => [`k${at}`, scalar()]));
  return { string: text, array: () => some(scalar), object }[shape];
}

const schemaOf = (type) => (type === "array" ? { type, items: {} } : { type });

/** Both requests for one `POST`. */
function requests(version, path, operation) {
  const paths = { [path]: { post: { operationId: "op", responses: {}, ...operation } } };
  const head = version === "2.0" ? { swagger: version } : { openapi: version };
  const spec = { ...head, paths };
  const toolset = fit(fromOpenAPI({ document: spec }), { target: "mcp", repair: false });
  return (args, given = { parameters: args }) => {
    const call = toolset.call("op", args);
    assert.ok(call.ok, `${JSON.stringify(args)}: ${call.result?.content[0].text}`);
    return [call.request, SwaggerClient.buildRequest({ spec, operationId: "op", ...given })];
  };
}

function written({ path, url, headers }, place) {
  const header = { header: "color", cookie: "cookie" }[place];
  return header ? new Headers(headers).get(header) : (path ?? url);
}

function compare(version, parameter, shape, alphabet) {
  const path = parameter.in === "path" ? "/a/{color}/b" : "/a";
  const build = requests(version, path, { parameters: [{ name: "color", ...parameter }] });
  return Array.from({ length: ROUNDS }, generator(shape, alphabet)).map((color) => [
    ...build({ color }).map((request) => written(request, parameter.in)),
    JSON.stringify(color),
  ]);
}

const without = (alphabet, characters) => alphabet.filter((it) => !characters.includes(it));
/** It leaves a few characters as they are, which decode to the same. */
const escaped = (text, characters) =>
  text.replace(characters, (it) => `%${it.charCodeAt(0).toString(16).toUpperCase()}`);
const SHAPES = ["string", "array", "object"];

for (const [place, style, explodes, shapes, alphabet] of [
  ["path", "simple", [false, true], SHAPES, ANY],
  ["path", "label", [true], SHAPES, ANY],
  ["path", "matrix", [false, true], SHAPES, ANY],
  ["query", "form", [false, true, undefined], SHAPES, ANY],
  ["query", "spaceDelimited", [false, undefined], ["array"], without(ANY, " ")],
  ["query", "pipeDelimited", [false, undefined], ["array"], without(ANY, "|")],
  ["query", "deepObject", [true, false], ["object"], ANY],
  ["header", "simple", [false, true], SHAPES, ASCII],
  ["cookie", "form", [true], ["string"], [..."abZ09-._"]],
]) {
  for (const [explode, shape] of explodes.flatMap((it) => shapes.map((shape) => [it, shape]))) {
    test(`${place}, ${style}, explode ${explode}, ${shape}`, () => {
      const parameter = { in: place, style, explode, schema: schemaOf(shape) };
      for (const [ours, theirs, value] of compare("3.0.3", parameter, shape, alphabet)) {
        assert.equal(ours, style === "pipeDelimited" ? escaped(theirs, /\|/g) : theirs, value);
      }
    });
  }
}

for (const collectionFormat of ["csv", "ssv", "tsv", "pipes", "multi"]) {
  test(`Swagger 2, ${collectionFormat}`, () => {
    const parameter = { in: "query", type: "array", items: {}, collectionFormat };
    for (const [ours, theirs, value] of compare("2.0", parameter, "array", without(ANY, " |"))) {
      assert.equal(ours, escaped(theirs, /[!'()*|]/g), value);
    }
  });
}

test("forms and multipart bodies have the same fields", async () => {
  const properties = Object.fromEntries(SHAPES.map((shape) => [shape, schemaOf(shape)]));
  const fieldsOf = async (body, headers) => {
    const entries = [...(await new Response(body, { headers }).formData())];
    // `FormData` writes each line break as CRLF.
    const plain = async (value) => (await new Response(value).text()).replaceAll("\r\n", "\n");
    return Promise.all(entries.map(async ([name, value]) => [name, await plain(value)]));
  };
  const exploded = { array: { explode: true } };
  for (const [type, encoding] of [
    [FORM, exploded],
    [FORM, { array: { style: "form", explode: false }, object: { style: "form", explode: true } }],
    [FORM, { ...exploded, object: { style: "deepObject", explode: true } }],
    ["multipart/form-data", exploded],
  ]) {
    const content = { [type]: { schema: { type: "object", properties }, encoding } };
    const build = requests("3.0.3", "/a", { requestBody: { content } });
    for (let round = 0; round < ROUNDS; round++) {
      const args = Object.fromEntries(SHAPES.map((shape) => [shape, generator(shape, ANY)()]));
      const [ours, theirs] = build(args, { requestBody: args, requestContentType: type });
      assert.deepEqual(
        await fieldsOf(ours.body, ours.headers),
        await fieldsOf(theirs.body, type === FORM ? theirs.headers : {}),
        JSON.stringify([encoding, args]),
      );
    }
  }
});

// Ours is what OpenAPI 3.2 shows under "Style Examples", or says under "URL Percent-Encoding".
for (const [parameter, color, ours] of [
  [{ in: "path", style: "label", explode: false }, ["a", "b"], "/a/.a,b/b"],
  [{ in: "query", style: "pipeDelimited" }, { R: 1, G: 2 }, "/a?color=R%7C1%7CG%7C2"],
  [{ in: "query", style: "spaceDelimited" }, { R: 1, G: 2 }, "/a?color=R%201%20G%202"],
  [{ in: "query", style: "pipeDelimited" }, ["a", "b"], "/a?color=a%7Cb"],
  [{ in: "query", allowReserved: true }, "a/b&c=d#", "/a?color=a/b%26c%3Dd%23"],
  [{ in: "cookie" }, "Hello, world!", "color=Hello%2C%20world%21"],
  [{ in: "cookie" }, ["a", "b"], "color=a; color=b"],
]) {
  test(`the specification settles ${JSON.stringify([parameter, color])}`, () => {
    const path = parameter.in === "path" ? "/a/{color}/b" : "/a";
    const parameters = [{ name: "color", schema: {}, ...parameter }];
    const both = requests("3.1.0", path, { parameters })({ color });
    const [actual, theirs] = both.map((request) => written(request, parameter.in));
    assert.equal(actual, ours);
    assert.notEqual(theirs, ours, "swagger-client now agrees, so compare this with the others");
  });
}
