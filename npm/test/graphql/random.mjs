// Seeded random values for the types of graphql-js.

import { isAbstractType, isEnumType, isInputObjectType, isListType, isNonNullType } from "graphql";

const INPUTS = {
  Int: [0, -7, 2 ** 31 - 1, -(2 ** 31)],
  Float: [0, 1.5, -3, 1e21],
  Boolean: [true, false],
  String: ["", "text", "7", "null", "true", "[half"],
  ID: ["a1", "7", 7, -12, 2 ** 40],
};
const OUTPUTS = { ...INPUTS, ID: ["a1"] };
const ANYTHING = [null, true, 0, 7, 1.5, 2 ** 31, "", "7", "text", [], [null], [[1]], {}, { a: 1 }];

export class Random {
  /** The share of input values that are drawn with no regard for their type. */
  mischief = 0;

  constructor(seed) {
    this.state = seed;
  }

  /** From 0 up to 1, by the Lehmer generator. */
  next() {
    this.state = (this.state * 48271) % 2147483647;
    return this.state / 2147483647;
  }

  chance(share) {
    return this.next() < share;
  }

  pick(choices) {
    return choices[Math.floor(this.next() * choices.length)];
  }

  list(item) {
    return Array.from({ length: this.pick([0, 1, 1, 2]) }, item);
  }

  /** An object for variables or input fields, each `{ name, type, isRequired }`. */
  members(slots, depth = 0) {
    const share = depth > 3 ? 0 : Math.min(0.6, 2 / slots.length);
    const given = slots.filter((slot) => this.chance(slot.isRequired ? 1 - this.mischief : share));
    return Object.fromEntries(given.map(({ name, type }) => [name, this.input(type, depth + 1)]));
  }

  input(type, depth) {
    if (this.chance(this.mischief)) return this.pick(ANYTHING);
    if (!isNonNullType(type) && this.chance(0.1)) return null;
    const bare = isNonNullType(type) ? type.ofType : type;
    if (isListType(bare)) {
      const item = () => this.input(bare.ofType, depth);
      return this.chance(0.2) ? item() : this.list(item);
    }
    if (isEnumType(bare)) return this.pick(bare.getValues()).name;
    if (!isInputObjectType(bare)) return this.pick(INPUTS[bare.name] ?? INPUTS.String);
    const slots = Object.values(bare.getFields()).map(({ name, type, default: fallback }) => {
      return { name, type, isRequired: isNonNullType(type) && fallback === undefined };
    });
    return this.members(slots, depth);
  }

  /** What a resolver might return. Now and then it fails, which makes nulls travel upwards. */
  output(type, schema) {
    if (this.chance(0.005)) return new Error("failed");
    if (!isNonNullType(type) && this.chance(0.1)) return null;
    const bare = isNonNullType(type) ? type.ofType : type;
    if (isListType(bare)) return this.list(() => this.output(bare.ofType, schema));
    if (isEnumType(bare)) return this.pick(bare.getValues()).name;
    if (isAbstractType(bare)) return { __typename: this.pick(schema.getPossibleTypes(bare))?.name };
    return "getFields" in bare ? {} : this.pick(OUTPUTS[bare.name] ?? ANYTHING);
  }
}
