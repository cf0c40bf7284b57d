// Reads a gRPC server's descriptors from its reflection service.

import { on } from "node:events";
import { type ServiceError, status } from "@grpc/grpc-js";
import protobuf from "protobufjs/light.js";
import { DEFAULT_INPUT_BYTES } from "./input.js";
import { Remote } from "./network/remote.js";
import { UsageError } from "./output.js";
import { openChannel } from "./serve/grpc.js";

export interface ReflectionFlags {
  header?: string[];
  timeout: number;
  service?: string[];
  limit?: Record<string, number>;
}

export interface Reflected {
  descriptorSet: Uint8Array;
  /** The services that the server runs. Its files may declare others. */
  services: string[];
}

/** Many servers still have only the second. Their messages are the same. */
const VERSIONS = ["v1", "v1alpha"];
/** Reflection, health and channelz, which are no part of an API. */
const INFRASTRUCTURE = /^grpc\.(reflection|health|channelz)\./;

const one = (id: number, type: string): protobuf.IField => ({ id, type });
const many = (id: number, type: string): protobuf.IField => ({ id, type, rule: "repeated" });

/** The parts of reflection.proto and descriptor.proto that are used here. */
const messages = protobuf.Root.fromJSON({
  nested: {
    Request: {
      edition: "proto2",
      fields: { file: one(3, "string"), symbol: one(4, "string"), list: one(7, "string") },
    },
    Response: {
      fields: { files: one(4, "Files"), list: one(6, "List"), error: one(7, "Failure") },
    },
    Files: { fields: { encoded: many(1, "bytes") } },
    File: { fields: { name: one(1, "string"), imports: many(3, "string") } },
    List: { fields: { services: many(1, "Service") } },
    Service: { fields: { name: one(1, "string") } },
    Failure: { fields: { message: one(2, "string") } },
  },
} as protobuf.INamespace);

type Request = { file: string } | { symbol: string } | { list: string };
interface Response {
  files: { encoded: Uint8Array[] } | null;
  list: { services: { name: string }[] } | null;
  error: { message: string } | null;
}
interface File {
  name: string;
  imports: string[];
}
type Ask = (request: Request) => Promise<Response>;

const encode = (type: string, message: object): Buffer =>
  Buffer.from(messages.lookupType(type).encode(message).finish());
const decode = <T>(type: string, bytes: Uint8Array): T =>
  messages.lookupType(type).decode(bytes) as T;

export async function reflect(url: string, flags: ReflectionFlags): Promise<Reflected> {
  const remote = new Remote("--reflect", url, flags.header, ["grpc", "grpcs", "http", "https"]);
  const mostBytes = flags.limit?.inputBytes ?? DEFAULT_INPUT_BYTES;
  const { client, metadata } = openChannel(remote, "--reflect", mostBytes);
  const deadline = Date.now() + flags.timeout * 1000;
  const fail = (cause: string): never => {
    throw new UsageError(
      `cannot reflect on ${remote.url.host}: ${remote.secrets.redactError(cause)}`,
    );
  };
  try {
    for (const version of VERSIONS) {
      const stream = client.makeBidiStreamRequest(
        `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`,
        (request: Request) => encode("Request", request),
        (bytes: Buffer) => decode<Response>("Response", bytes),
        metadata.clone(),
        { deadline },
      );
      // Cancelling the stream is an error too, after no one listens any more.
      stream.on("error", () => {});
      const responses = on(stream, "data", { close: ["end"] });
      try {
        return await download(flags.service, mostBytes, async (request) => {
          stream.write(request);
          const { done, value } = await responses.next();
          if (done) throw new Error("the server ended the stream without an answer");
          return value[0];
        });
      } catch (error) {
        const { code, message } = error as Partial<ServiceError> & Error;
        if (code === status.DEADLINE_EXCEEDED)
          fail(`no answer within ${flags.timeout} s; raise --timeout`);
        if (code !== status.UNIMPLEMENTED) fail(message);
      } finally {
        stream.cancel();
      }
    }
    return fail("it has no reflection service; give its .proto files or a descriptor set");
  } finally {
    client.close();
  }
}

async function download(
  wanted: string[] | undefined,
  mostBytes: number,
  ask: Ask,
): Promise<Reflected> {
  const { list, error } = await ask({ list: "*" });
  const listed = (list?.services ?? []).map(({ name }) => name).sort();
  const isCalled = (name: string, given: string): boolean => `.${name}`.endsWith(`.${given}`);
  const missing = wanted?.find((given) => !listed.some((name) => isCalled(name, given)));
  if (missing !== undefined)
    throw new Error(`it has no service ${missing}, only ${listed.join(", ")}`);
  const services = listed.filter((name) =>
    wanted ? wanted.some((given) => isCalled(name, given)) : !INFRASTRUCTURE.test(name),
  );
  if (services.length === 0) throw new Error(error?.message ?? "it lists no service of its own");

  const files = new Map<string, Uint8Array>();
  const imported = new Set<string>();
  let bytes = 0;
  const keep = (response: Response): void => {
    for (const encoded of response.files?.encoded ?? []) {
      const { name, imports } = decode<File>("File", encoded);
      if (files.has(name)) continue;
      bytes += encoded.length;
      if (bytes > mostBytes) throw new Error("its descriptors exceed the limit `inputBytes`");
      files.set(name, encoded);
      for (const name of imports) imported.add(name);
    }
  };
  for (const symbol of services) {
    const response = await ask({ symbol });
    if (response.error) {
      throw new Error(
        `it does not describe ${symbol} (${response.error.message}); choose others with --service`,
      );
    }
    keep(response);
  }
  // The loop also visits the names that it adds. A file that the server lacks may have a stand-in.
  for (const file of imported) if (!files.has(file)) keep(await ask({ file }));
  const encoded: Uint8Array[] = [];
  // Servers send files in any order.
  for (const [file, bytes] of [...files].sort(([one], [other]) => (one < other ? -1 : 1))) {
    encoded.push(await withImports(file, bytes, ask));
  }
  // `Files` is encoded as a FileDescriptorSet is.
  // @grpc/reflection puts a dot before a service that is in no package.
  const names = services.map((name) => name.replace(/^\./, ""));
  return { descriptorSet: encode("Files", { encoded }), services: names };
}

/** The files of a grpc-js server declare no imports, but it sends those along when asked for one. */
async function withImports(file: string, encoded: Uint8Array, ask: Ask): Promise<Uint8Array> {
  if (decode<File>("File", encoded).imports.length > 0) return encoded;
  const sent = (await ask({ file })).files?.encoded ?? [];
  const imports = sent.map((it) => decode<File>("File", it).name).filter((name) => name !== file);
  // Encoded messages merge when they are joined.
  return Buffer.concat([encoded, encode("File", { imports })]);
}
