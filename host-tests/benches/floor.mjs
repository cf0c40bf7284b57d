// Usage: floor.mjs OUT. Writes a component whose `call` has the real one's types and does no work:
// it answers with what `keep` was given. So its time is that of the canonical ABI alone.

import { readFileSync, writeFileSync } from "node:fs";
import { componentEmbed, componentNew, parse } from "@bytecodealliance/jco-transpile/wasm-tools";

const witSource = `package toolshape:floor;
  ${readFileSync(new URL("../../wit/wit/types.wit", import.meta.url), "utf8")}
  world floor {
    use types.{call-outcome};
    export keep: func(outcome: list<call-outcome>);
    export call: func(name: string, arguments: string) -> call-outcome;
  }`;

const binary = await parse(`(module
  (memory (export "memory") 1)
  (global $free (mut i32) (i32.const 8))
  (global $outcome (mut i32) (i32.const 0))
  (global $after_outcome (mut i32) (i32.const 8))
  (func (export "cabi_realloc") (param i32 i32 i32) (param $size i32) (result i32)
    (global.get $free)
    (i32.add (global.get $free) (local.get $size))
    (global.set $free (i32.and (i32.add (i32.const 7)) (i32.const -8))))
  (func (export "keep") (param $outcome i32) (param i32)
    (global.set $outcome (local.get $outcome))
    (global.set $after_outcome (global.get $free)))
  (func (export "call") (param i32 i32 i32 i32) (result i32)
    (global.get $outcome))
  (func (export "cabi_post_call") (param i32)
    (global.set $free (global.get $after_outcome))))`);

writeFileSync(process.argv[2], await componentNew(await componentEmbed({ binary, witSource })));
