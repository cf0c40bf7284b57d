// Real services on every target: each tool is legal, makes the round trip and is guarded.

import assert from "node:assert/strict";
import { before, describe as suite, test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { check, fit, targets } from "toolshape";
import { fromProtobuf } from "toolshape/protobuf";
import { randomMessage, seeded } from "./protobuf/random.mjs";
import { CONFORMANCE, corpusIsMissing, describe, readCorpus } from "./protobuf/sets.mjs";

/** The tools with protovalidate rules: a call that keeps them, and one that breaks one. */
const RULED = {
  Ping: [{ isHuman: true }, { isHuman: false }],
  UpdatePassword: [{ newPassword: btoa("long enough") }, { newPassword: btoa("password") }],
  DeleteAccount: [{ acknowledgement: btoa("I am aware.") }, { acknowledgement: btoa("No.") }],
  PublishBlog: [
    { blogId: btoa("x".repeat(16)), blogContent: btoa("x".repeat(100)) },
    { blogId: btoa("x".repeat(16)), blogContent: btoa("x".repeat(99)) },
  ],
  SetSnoozeDuration: [{ duration: "60s" }, { duration: "600.0s" }],
  UploadSoundTrack: [{ duration: "1.2s" }, { duration: "1.1s" }],
  SetOnlineStatus: [{ newStatus: "ONLINE_STATUS_AWAY" }, { newStatus: "ONLINE_STATUS_BANNED" }],
  CreateReminder: [{ reminderStatus: "REMINDER_STATUS_SCHEDULED" }, {}],
  SubmitFeedback: [{ email: "" }, { email: "nobody" }],
  SetTemperature: [{ temperatureCelsius: 0 }, {}],
  UpdateHealthInfo: [{ healthInfo: { height: 0 } }, { userId: "-1" }],
  SearchCar: [{ numberOfSeats: 7 }, { numberOfSeats: 6 }],
  Division: [{ denominator: 0.5 }, { denominator: 0 }],
  AddStar: [{ distanceLy: 4.2 }, { distanceLy: "Infinity" }],
  CreateReview: [{ rating: 10 }, { rating: 11 }],
  VerifyIdentity: [{ phoneNumber: "" }, { password: "a" }],
  UpdateWaitlist: [{ name: ["a", "b"] }, { name: ["a", "a"] }],
  UpdateTeamName: [{ name: "losers" }, { name: "winners" }],
  AcceptTerms: [{ content: "I agree to the terms and conditions." }, { content: "Maybe." }],
  GetDirection: [{ query: "Where to?" }, { query: "Where to" }],
};

const AJV_OPTIONS = { strict: false, validateFormats: false, code: { optimize: false } };
const JUNK = ["not valid!", "", -1, 0.5, 2 ** 32, true, [[]], { stray: 1 }];

/** A copy of `args` with one value replaced or removed, or one added. */
function mutate(args, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const copy = structuredClone(args);
  const places = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
      [holder, key],
      ...(value && typeof value === "object" ? places(value) : []),
    ]);
  const [holder, key] = pick([[copy, "stray"], ...places(copy)]);
  if (random() < 0.2 && !Array.isArray(holder)) delete holder[key];
  else holder[key] = pick(JUNK);
  return copy;
}

suite("the corpus", { skip: corpusIsMissing }, () => {
  const ajv = new Ajv2020(AJV_OPTIONS);
  // Many targets advertise the same schema, and compiling is most of the work.
  const validators = new Map();
  const compile = (schema) => {
    const text = JSON.stringify(schema);
    if (!validators.has(text)) validators.set(text, ajv.compile(schema));
    return validators.get(text);
  };
  let files;
  let catalog;
  let cases;

  before(() => {
    files = { ...readCorpus(), "conformance.proto": CONFORMANCE };
    catalog = fromProtobuf({ files, outputSchemas: false });
    const { registry, tools } = describe(catalog);
    const random = seeded(3);
    const packable = ["google.type.LatLng", "google.protobuf.Duration"];
    cases = tools.map(({ tool: { name, inputSchema }, method }) => {
      const make = (fullness) =>
        randomMessage(method.input, inputSchema, { random, registry, packable, fullness });
      const valid = RULED[name]?.slice(0, 1) ?? [1, 1, 0.5, 0].map(make);
      return { name, valid, isSourceValid: compile(inputSchema) };
    });
  });

  test("every unary method is a tool, and every other has a finding", (context) => {
    const declared = Object.values(files).flatMap((text) => text.match(/^\s*rpc [^;{]+/gm) ?? []);
    const streaming = declared.filter((method) => /\(\s*stream /.test(method));
    assert.equal(catalog.tools.length, declared.length - streaming.length);
    assert.deepEqual(
      catalog.findings.map(({ code }) => code),
      streaming.map(() => "streaming-method"),
    );
    context.diagnostic(`${catalog.tools.length} tools, 2 of them for the conformance messages`);
  });

  test("Google's services load without the files that Buf would fetch", () => {
    const isFetched = ([name]) => /^(buf|google\/(api|longrunning|rpc|type))\//.test(name);
    const held = Object.fromEntries(Object.entries(files).filter((file) => !isFetched(file)));
    const { tools } = fromProtobuf({ files: held, outputSchemas: false });
    // The stand-ins have comments of their own.
    const bare = (tool) =>
      JSON.stringify(tool.inputSchema, (key, it) => (key === "description" ? undefined : it));
    const expected = new Set(catalog.tools.map(bare));
    assert.ok(tools.length > 200);
    assert.deepEqual(
      tools.filter((tool) => !expected.has(bare(tool))).map(({ name }) => name),
      [],
    );
  });

  for (const { name: target } of targets()) {
    test(`on ${target} each tool is legal, makes the round trip and is guarded`, () => {
      const toolset = fit(catalog, { target, repair: false });
      const isError = ({ grade }) => grade === "error";
      assert.deepEqual(toolset.findings.filter(isError), []);
      assert.equal(toolset.tools.length, cases.length);
      const declarations = toolset.declarations();
      const random = seeded(4);
      let refused = 0;
      for (const [index, { name, valid, isSourceValid }] of cases.entries()) {
        const tool = toolset.tools[index];
        // A tool past the budgets of Anthropic's strict mode is declared without it.
        const isLax = target === "anthropic-strict" && !declarations[index].strict;
        assert.deepEqual(check(tool, { target: isLax ? "anthropic" : target }).filter(isError), []);
        const isAdvertised = compile(tool.inputSchema);
        for (const args of valid) {
          const written = toolset.express(name, args).arguments;
          assert.ok(isAdvertised(written), `${name}: ${ajv.errorsText(isAdvertised.errors)}`);
          const call = toolset.call(tool.name, written);
          assert.deepEqual(call.request?.body ?? call.errors, args, name);

          for (let round = 0; round < 4; round++) {
            const mutated = toolset.call(tool.name, mutate(written, random));
            assert.ok(!mutated.ok || isSourceValid(mutated.request.body), name);
            refused += !mutated.ok;
          }
        }
        // Nothing in these is re-encoded on any target, so they can be sent as they are.
        if (RULED[name]) assert.equal(toolset.call(tool.name, RULED[name][1]).ok, false, name);
      }
      assert.ok(refused > 1000);
    });
  }
});

suite("the stand-ins for files that Buf fetches", { skip: corpusIsMissing }, () => {
  const isFetched = ([name]) => /^buf\/|^google\/api\/(?!launch_stage)/.test(name);
  let [real, builtIn] = [];

  before(() => {
    const files = readCorpus();
    real = fromProtobuf({ files });
    builtIn = fromProtobuf({
      files: Object.fromEntries(Object.entries(files).filter((it) => !isFetched(it))),
    });
  });

  test("give the same tools as the originals", () => {
    assert.deepEqual(builtIn.tools, real.tools);
  });

  test("declare each field as the originals do", () => {
    const [ours, theirs] = [describe(builtIn).registry, describe(real).registry];
    const shape = ({ proto: { name, number, type, typeName, label } }) =>
      [name, number, type, typeName, label].join(" ");
    const messages = [...ours].filter(
      (it) => it.kind === "message" && isFetched([it.file.proto.name]),
    );
    assert.ok(messages.length > 25);
    for (const { typeName, fields } of messages) {
      const originals = theirs.getMessage(typeName).fields;
      assert.deepEqual(fields.map(shape).sort(), originals.map(shape).sort(), typeName);
    }
  });
});
