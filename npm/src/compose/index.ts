export { compose, type Override, omit, override, partial, pick } from "./blocks.js";
export { type DefinedTool, defineTool, type ToolDefinition } from "./define.js";
export type { Block, Infer, InferOutput, ObjectSchema, StandardJsonSchema } from "./infer.js";
export { type Failure, failure, type Success, success } from "./outcome.js";
