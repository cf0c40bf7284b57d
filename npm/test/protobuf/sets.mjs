// Sets of .proto files: our own small one, and real ones from beside the checkout.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

export const FIXTURE = fileURLToPath(new URL("../fixtures/protobuf", import.meta.url));
const CORPUS = fileURLToPath(new URL("../../../../shared/corpus/proto", import.meta.url));

/** A reason to skip, or false. */
export const corpusIsMissing = !existsSync(CORPUS) && `${CORPUS} is missing`;

function readFolder(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".proto"));
  return names.sort().map((name) => [name, readFileSync(join(folder, name), "utf8")]);
}

const usesEditions = ([, text]) => /^edition =/m.test(text);

export const readFixture = () => Object.fromEntries(readFolder(FIXTURE));
export const readCorpus = () =>
  Object.fromEntries(readFolder(CORPUS).filter((it) => !usesEditions(it)));
export const readEditions = () => readFolder(CORPUS).filter(usesEditions);

/** Methods for the messages of protobuf's conformance suite, which has no service. */
export const CONFORMANCE = `syntax = "proto3";
  import "google/protobuf/test_messages_proto2.proto";
  import "google/protobuf/test_messages_proto3.proto";
  service Conformance {
    rpc Proto3(protobuf_test_messages.proto3.TestAllTypesProto3)
      returns (protobuf_test_messages.proto3.TestAllTypesProto3);
    rpc Proto2(protobuf_test_messages.proto2.TestAllTypesProto2)
      returns (protobuf_test_messages.proto2.TestAllTypesProto2);
  }`;

export const descriptorSetOf = (catalog) => Buffer.from(catalog.backend.descriptorSet, "base64");

/** The catalog as @bufbuild/protobuf sees it: a registry, and each tool with its method. */
export function describe(catalog) {
  const registry = createFileRegistry(
    fromBinary(FileDescriptorSetSchema, descriptorSetOf(catalog)),
  );
  const tools = catalog.tools.map((tool) => {
    const [service, name] = catalog.backend.methods[tool.name].split("/");
    return { tool, method: registry.getService(service).methods.find((it) => it.name === name) };
  });
  return { registry, tools };
}
