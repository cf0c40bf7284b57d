export { type ErrorKind, ToolshapeError } from "./error.js";
export {
  type Arrival,
  createFilter,
  type Delivery,
  type Filter,
  type FilterOptions,
  type FilterOutcome,
  type RefusalReport,
  type ServerValidator,
} from "./filter.js";
export type { HeadersLike } from "./headers.js";
export { init, type WasmSource } from "./init.js";
export { LongInteger } from "./long-integer.js";
export type * from "./options.js";
export { fitOutput, type Output, type ParsedOutput } from "./output.js";
export type { Ranker, ToolWords } from "./ranker.js";
export { targetForClient, targets } from "./targets.js";
export {
  type AcceptedCall,
  type Arguments,
  type Call,
  type CallError,
  check,
  fit,
  type HeaderCheck,
  type OnServer,
  type RefusedCall,
  type Toolset,
} from "./toolset.js";
export type * from "./types.js";
