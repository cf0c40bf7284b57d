import { type } from "arktype";
import { compose, type Infer, omit, override, partial, pick } from "toolshape/compose";
import { z } from "zod";
import { same } from "./same.js";

const path = {
  type: "object",
  properties: { path: { type: "string" }, encoding: { enum: ["utf8", "hex"], default: "utf8" } },
  required: ["path"],
} as const;
const range = z.object({ start: z.int().default(1), end: z.int().optional() });
const search = type({ query: "string", "exact?": "boolean" });

const all = compose(path, range, search);
same<
  Infer<typeof all>,
  {
    path: string;
    encoding: "utf8" | "hex";
    start: number;
    end?: number | undefined;
    query: string;
    exact?: boolean;
  }
>(true);

const picked = pick(all, ["path", "exact"]);
same<Infer<typeof picked>, { path: string; exact?: boolean }>(true);
// @ts-expect-error The block has no such property.
pick(all, ["paht"]);

const rest = omit(path, ["encoding"]);
same<Infer<typeof rest>, { path: string }>(true);

const optional = partial(search);
same<Infer<typeof optional>, { query?: string; exact?: boolean }>(true);

const replaced = compose(rest, search, override({ properties: { path: { type: "integer" } } }));
same<Infer<typeof replaced>, { path?: number; query: string; exact?: boolean }>(true);

const written = compose({
  type: "object",
  properties: {
    tags: { type: "array", items: { type: "string" } },
    size: { type: ["integer", "null"] },
    note: { type: "string", nullable: true },
    either: { anyOf: [{ const: 1 }, { type: "boolean" }] },
    counts: { type: "object", additionalProperties: { type: "number" } },
    box: { type: "object", properties: { width: { type: "number" } }, required: ["width"] },
    other: { $ref: "#/properties/box" },
  },
  required: ["tags"],
});
same<
  Infer<typeof written>,
  {
    tags: string[];
    size?: number | null;
    note?: string | null;
    either?: 1 | boolean;
    counts?: Record<string, number>;
    box?: { width: number };
    other?: unknown;
  }
>(true);

// A library's transform does not run, so the handler gets what the model sent.
const parsed = compose(z.object({ count: z.string().transform(Number) }));
same<Infer<typeof parsed>, { count: string }>(true);
