import { type Call, fit, init } from "toolshape";
import { toolshapeMiddleware } from "toolshape/ai";
import { compose } from "toolshape/compose";
import { fitFetch } from "toolshape/fetch";
import { fromGraphQL } from "toolshape/graphql";
import type { AdapterOptions } from "toolshape/mcp";

export type * as openapi from "toolshape/openapi";

import { fromProtobuf } from "toolshape/protobuf";

export type * as diff from "toolshape/diff";
export type * as search from "toolshape/search";

import { toolTokens } from "toolshape/tokens";

export const ready: Promise<void> = init();
export const call: Call = fit({ name: "tool", inputSchema: compose() }).call("tool", {});
export const catalogs = [fromGraphQL({ schema: "", operations: "" }), fromProtobuf({})];
export const clients = [fitFetch({ retries: 1 }), toolshapeMiddleware()];
const untyped = { name: "tool", inputSchema: { type: "object" } };
export const tokens: number = toolTokens(untyped);
export const options: AdapterOptions = { target: "gemini" };

// @ts-expect-error The types are found, and are not `any`.
fit([], { repair: "yes" });
// @ts-expect-error There is no such target.
fit([], { target: "opnai" });
fit([], { target: process.env.TARGET });
