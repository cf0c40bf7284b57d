// The TypeScript type of the values that a block describes.

import type { InputSchema, JsonSchema } from "../types.js";

/** What Zod 4, ArkType and others offer under https://standardschema.dev/json-schema. */
export interface StandardJsonSchema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly jsonSchema: {
      readonly input: (options: { readonly target: "draft-2020-12" }) => JsonSchema;
      readonly output: (options: { readonly target: "draft-2020-12" }) => JsonSchema;
    };
  };
}

/** An object schema: JSON Schema, or anything with Standard JSON Schema. */
export type Block = StandardJsonSchema | Readonly<JsonSchema>;

declare const described: unique symbol;

/** A flat JSON Schema for objects of type `Value`. */
export type ObjectSchema<Value> = InputSchema & {
  properties: Record<string, JsonSchema>;
  /** Exists only in the type. */
  readonly [described]?: Value;
};

/** The arguments that a handler gets for a block: valid JSON, with defaults filled in. */
export type Infer<B> =
  B extends StandardJsonSchema<infer Input, infer Output>
    ? Flat<Input & Filled<Input, RequiredKeys<Output> & keyof Input>>
    : typeof described extends keyof B
      ? Exclude<B[typeof described], undefined>
      : FromSchema<B, DefaultedKeys<B>>;

/** The data that a handler returns for an output schema. */
export type InferOutput<B> =
  B extends StandardJsonSchema<unknown, infer Output>
    ? Output
    : typeof described extends keyof B
      ? Infer<B>
      : FromSchema<B>;

/** One object type in place of an intersection, as editors then show it. */
export type Flat<T> = { [Key in keyof T]: T[Key] } & {};

type Filled<T, Keys extends keyof T> = { [Key in Keys]-?: Exclude<T[Key], undefined> };

type RequiredKeys<T> = {
  [Key in keyof T]-?: Pick<T, Key> extends Required<Pick<T, Key>> ? Key : never;
}[keyof T];

type DefaultedKeys<S> = S extends { properties: infer P }
  ? { [Key in keyof P]: P[Key] extends { default: unknown } ? Key : never }[keyof P]
  : never;

/** Keywords that a type cannot express are ignored, and a `$ref` is `unknown`. */
type FromSchema<S, AlsoRequired = never> = S extends false
  ? never
  : Unextended<S, AlsoRequired> | (S extends { nullable: true } ? null : never);

type Unextended<S, AlsoRequired> = S extends { const: infer Value }
  ? Value
  : S extends { enum: readonly (infer Member)[] }
    ? Member
    : S extends { type: infer Names }
      ? OfType<Names extends readonly (infer Name)[] ? Name : Names, S, AlsoRequired>
      : S extends { properties: object }
        ? FromObject<S, AlsoRequired>
        : S extends { anyOf: readonly (infer Branch)[] } | { oneOf: readonly (infer Branch)[] }
          ? FromSchema<Branch>
          : unknown;

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type OfType<Name, S, AlsoRequired> = Name extends keyof Scalars
  ? Scalars[Name]
  : Name extends "array"
    ? FromArray<S>
    : Name extends "object"
      ? FromObject<S, AlsoRequired>
      : unknown;

type FromArray<S> = S extends { prefixItems: unknown }
  ? unknown[]
  : S extends { items: infer Item }
    ? FromSchema<Item>[]
    : unknown[];

type FromObject<S, AlsoRequired> = S extends { properties: infer P }
  ? FromProperties<P, AlsoRequired | RequiredNames<S>>
  : Record<string, S extends { additionalProperties: infer Value } ? FromSchema<Value> : unknown>;

/** A list typed only as `string[]` says nothing about which names it holds. */
type RequiredNames<S> = S extends { required: readonly (infer Name)[] }
  ? string extends Name
    ? never
    : Name
  : never;

type FromProperties<P, Names> = Flat<
  { -readonly [Key in keyof P as Key extends Names ? Key : never]: FromSchema<P[Key]> } & {
    -readonly [Key in keyof P as Key extends Names ? never : Key]?: FromSchema<P[Key]>;
  }
>;
