// `toolshape protobuf --reflect` against grpc-js servers on loopback.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Server, ServerCredentials, ServerInterceptingCall, status } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";
import { fit } from "toolshape";
import { FIXTURE } from "./protobuf/sets.mjs";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const definition = loadSync("vibe/v1/vibe.proto", { includeDirs: [FIXTURE], keepCase: true });

const toolshape = (...args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [MAIN, "protobuf", ...args], (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });

/** A server with those `versions` of the reflection service. Gives its URL. */
async function listen(context, versions, options) {
  const server = new Server(options);
  new ReflectionService(definition).addToServer({
    addService(service, implementation) {
      const { path } = service.ServerReflectionInfo;
      if (versions.includes(path.split(".")[2])) server.addService(service, implementation);
    },
  });
  context.after(() => server.forceShutdown());
  const port = await new Promise((resolve, reject) => {
    const done = (error, port) => (error ? reject(error) : resolve(port));
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), done);
  });
  return `grpc://127.0.0.1:${port}`;
}

test("either version of the service gives one catalog, whose calls the server can read", async (context) => {
  const runs = [];
  for (const version of ["v1", "v1alpha"]) {
    runs.push(
      await toolshape("--reflect", await listen(context, [version]), "--encoding", "binary"),
    );
  }
  assert.equal(runs[0].code, 0, runs[0].stderr);
  assert.equal(runs[1].stdout, runs[0].stdout);
  const toolset = fit(runs[0].stdout);
  assert.deepEqual(toolset.tools.map(({ name }) => name).sort(), ["Check", "UpdateRoom"]);
  const { service, method, body } = toolset.call("UpdateRoom", {
    room: { vibe: "calm" },
    updateMask: "vibe",
  }).request;
  const request = definition[service][method].requestDeserialize(Buffer.from(body));
  assert.deepEqual(request, { room: { vibe: "calm" }, update_mask: { paths: ["vibe"] } });
});

test("it sends headers, and says what went wrong without repeating them", async (context) => {
  const guard = (_, call) =>
    new ServerInterceptingCall(call, {
      start: (next) =>
        next({
          onReceiveMetadata(metadata, pass) {
            const [given] = metadata.get("authorization");
            if (given === "Bearer the-right-token") pass(metadata);
            else if (given)
              call.sendStatus({ code: status.UNAUTHENTICATED, details: `not ${given}` });
          },
        }),
    });
  const guarded = ["--reflect", await listen(context, ["v1"], { interceptors: [guard] })];
  const allowed = [...guarded, "-H", "Authorization: Bearer the-right-token"];
  const { tools } = JSON.parse((await toolshape(...allowed, "--service", "Health")).stdout);
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["Check"],
  );
  for (const [args, message] of [
    [[...guarded, "-H", "Authorization: Bearer the-wrong-token"], /UNAUTHENTICATED/],
    [[...guarded, "--timeout", "0.3"], /no answer within 0.3 s/],
    [[...allowed, "--service", "Nope"], /no service Nope, only .*Health/],
    [["--reflect", await listen(context, [])], /has no reflection service/],
    [[...guarded, "a.proto"], /either files or --reflect/],
  ]) {
    const { code, stdout, stderr } = await toolshape(...args);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /the-wrong-token/);
  }
});
