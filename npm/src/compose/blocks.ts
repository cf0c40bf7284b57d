// Flat object schemas made from blocks.

import { engine } from "../engine.js";
import { ToolshapeError } from "../error.js";
import { parseKeepingDigits } from "../hidden-digits.js";
import { stringify, text } from "../json.js";
import type { Block, Flat, Infer, ObjectSchema, StandardJsonSchema } from "./infer.js";

/** A block whose definitions replace those of the blocks before it. Made by {@link override}. */
class Override<B extends Block> {
  readonly #block: B;

  constructor(block: B) {
    this.#block = block;
  }

  get block(): B {
    return this.#block;
  }
}

export type { Override };

type Composed<Blocks, Earlier = unknown> = Blocks extends readonly [infer First, ...infer Rest]
  ? First extends Override<infer B>
    ? Composed<Rest, Omit<Earlier, keyof Infer<B>> & Infer<B>>
    : Composed<Rest, Earlier & Infer<First>>
  : Flat<Earlier>;

/**
 * One object schema with the properties of all `blocks`, in their order.
 *
 * @throws If two blocks define one name differently, and the later is not an {@link override}.
 */
export function compose<const Blocks extends readonly (Block | Override<Block>)[]>(
  ...blocks: Blocks
): ObjectSchema<Composed<Blocks>> {
  const schemas = blocks.map((block) =>
    schemaText(block instanceof Override ? block.block : block),
  );
  const overrides = Uint8Array.from(blocks, (block) => Number(block instanceof Override));
  return parseKeepingDigits(engine.enter((wasm) => wasm.compose_blocks(schemas, overrides)));
}

/** For {@link compose}: lets `block` redefine names that the blocks before it define. */
export function override<const B extends Block>(block: B): Override<B> {
  return new Override(block);
}

/** `schema` with only the properties in `names`, in the schema's order. */
export function pick<const B extends Block, const Name extends keyof Infer<B> & string>(
  schema: B,
  names: readonly Name[],
): ObjectSchema<Flat<Pick<Infer<B>, Name>>> {
  const [source, list] = [schemaText(schema), nameList(names)];
  return parseKeepingDigits(engine.enter((wasm) => wasm.compose_pick(source, list)));
}

/** `schema` without the properties in `names`. */
export function omit<const B extends Block, const Name extends keyof Infer<B> & string>(
  schema: B,
  names: readonly Name[],
): ObjectSchema<Flat<Omit<Infer<B>, Name>>> {
  const [source, list] = [schemaText(schema), nameList(names)];
  return parseKeepingDigits(engine.enter((wasm) => wasm.compose_omit(source, list)));
}

/** `schema` with none of its properties required. Nested objects stay as they are. */
export function partial<const B extends Block>(schema: B): ObjectSchema<Flat<Partial<Infer<B>>>> {
  const source = schemaText(schema);
  return parseKeepingDigits(engine.enter((wasm) => wasm.compose_partial(source)));
}

/** A block's JSON Schema as text. `side` chooses between what a library's schema takes and gives. */
export function schemaText(block: Block, side: "input" | "output" = "input"): string {
  if (!(block as Partial<StandardJsonSchema> | undefined)?.["~standard"]) {
    return stringify(block, "the schema");
  }
  const { jsonSchema } = (block as StandardJsonSchema)["~standard"];
  if (typeof jsonSchema?.[side] !== "function") {
    throw new ToolshapeError(
      "invalid-input",
      "the schema's library does not offer Standard JSON Schema; convert the schema to JSON Schema",
    );
  }
  return stringify(jsonSchema[side]({ target: "draft-2020-12" }), "the schema");
}

function nameList(names: readonly string[]): string[] {
  if (Array.isArray(names)) return Array.from(names, (name) => text(name, "a property's name"));
  throw new ToolshapeError("invalid-input", 'the names must be a list, as in ["path"]');
}
