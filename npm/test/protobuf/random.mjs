// Seeded messages in protojson. Values come from the descriptors; a schema says only which fields
// there are and which are required, so a schema that refuses a value cannot hide it.

import { ScalarType } from "@bufbuild/protobuf";

const INT32 = [0, 1, -1, 127, 128, 2147483647, -2147483648];
const UINT32 = [0, 1, 300, 4294967295];
const INT64 = ["0", "-1", "9007199254740993", "9223372036854775807", "-9223372036854775808"];
const UINT64 = ["0", "1", "9007199254740993", "18446744073709551615"];
const NON_FINITE = ["NaN", "Infinity", "-Infinity"];

const SCALARS = {
  INT32,
  SINT32: INT32,
  SFIXED32: INT32,
  UINT32,
  FIXED32: UINT32,
  INT64,
  SINT64: INT64,
  SFIXED64: INT64,
  UINT64,
  FIXED64: UINT64,
  FLOAT: [0, 0.1, -1.5, 16777216, 3.4028234e38, 1e-45, ...NON_FINITE],
  DOUBLE: [0, 0.1, -2, 1.7976931348623157e308, 5e-324, ...NON_FINITE],
  BOOL: [true, false],
  STRING: ["", "plain", "Zürich 東京 🙂", 'a"b\\c\n\0', "null", "12", "x".repeat(200)],
  BYTES: ["", "AA==", "+/8=", "aGVsbG8h"],
};

const STRUCTS = [{}, { a: null, "b c": [1, { d: "e" }] }];
const LISTS = [[], [null, 1.5, "two", [true]]];
const WELL_KNOWN = {
  Timestamp: [
    "0001-01-01T00:00:00Z",
    "1969-12-31T23:59:59.999999999Z",
    "2024-02-29T05:06:07.250+05:30",
    "9999-12-31T23:59:59.000001Z",
  ],
  Duration: ["0s", "1.5s", "-0.000000001s", "315576000000s", "-3.000200s"],
  FieldMask: ["", "vibe,someField", "a.bC.d"],
  Struct: STRUCTS,
  ListValue: LISTS,
  Value: [null, 0, -2.5, "", "NaN", false, ...STRUCTS, ...LISTS],
};

export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** `schema` is the tool's schema for `message`; `packable` are the types to put into an `Any`. */
export function randomMessage(message, schema, { random, registry, packable, fullness }) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const some = (make) => Array.from({ length: pick([0, 1, 2, 3]) }, make);
  const scalar = (type) => pick(SCALARS[ScalarType[type]]);

  function value(field, node, depth) {
    if (field.enum?.typeName === "google.protobuf.NullValue") return null;
    if (field.enum) return pick(field.enum.values).name;
    return field.message ? anyMessage(field.message, node, depth + 1) : scalar(field.scalar);
  }

  function anyMessage(type, node, depth) {
    if (!type.typeName.startsWith("google.protobuf.")) return object(type, node, depth);
    if (type.name in WELL_KNOWN) return pick(WELL_KNOWN[type.name]);
    if (type.name.endsWith("Value")) return scalar(type.fields[0].scalar);
    if (type.name !== "Any") return object(type, node, depth);
    const packed = registry.getMessage(pick(packable));
    const inner = anyMessage(packed, undefined, depth + 1);
    const isWellKnown = packed.typeName.startsWith("google.protobuf.");
    return {
      "@type": `type.googleapis.com/${packed.typeName}`,
      ...(isWellKnown ? { value: inner } : inner),
    };
  }

  function object(type, reference, depth) {
    const node = reference?.$ref ? schema.$defs[reference.$ref.split("/").at(-1)] : reference;
    const bracketed = Object.keys(node?.properties ?? {}).filter((name) => name.startsWith("["));
    const extensions = bracketed.map((name) => registry.getExtension(name.slice(1, -1)));
    const members = {};
    const chosen = new Map(type.oneofs.map((oneof) => [oneof, pick(oneof.fields)]));
    for (const field of [...type.fields, ...extensions]) {
      const inner = node?.properties[field.jsonName];
      if ((node && !inner) || (field.oneof && chosen.get(field.oneof) !== field)) continue;
      const isRequired = node?.required?.includes(field.jsonName);
      if (!isRequired && random() >= fullness / (1 + depth ** 3)) continue;
      if (field.fieldKind === "list") {
        members[field.jsonName] = some(() => value(field, inner?.items, depth));
      } else if (field.fieldKind === "map") {
        const entry = () => [
          scalar(field.mapKey),
          value(field, inner?.additionalProperties, depth),
        ];
        members[field.jsonName] = Object.fromEntries(some(entry));
      } else {
        members[field.jsonName] = value(field, inner, depth);
      }
    }
    return members;
  }

  const made = anyMessage(message, schema, 0);
  // These paths are checked against the resource, and so cannot be random.
  return typeof made.updateMask === "string" ? { ...made, updateMask: "" } : made;
}
