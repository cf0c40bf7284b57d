import { type Call, fit, init } from "toolshape";
import { compose } from "toolshape/compose";
import { fromGraphQL } from "toolshape/graphql";
import type { AdapterOptions } from "toolshape/mcp";
import { fromProtobuf } from "toolshape/protobuf";

export const ready: Promise<void> = init();
export const call: Call = fit({ name: "tool", inputSchema: compose() }).call("tool", {});
export const catalogs = [fromGraphQL({ schema: "", operations: "" }), fromProtobuf({})];
export const options: AdapterOptions = { target: "gemini" };

// @ts-expect-error The types are found, and are not `any`.
fit([], { repair: "yes" });
