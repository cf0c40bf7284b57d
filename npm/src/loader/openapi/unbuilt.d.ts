// Lets `tsc` run in a checkout whose npm/wasm was built before this module existed.
declare module "*/wasm/openapi.js" {
  export default function load(options: unknown): Promise<unknown>;
  export function initSync(options: unknown): unknown;
  export function discard_instance(): void;
  export function start_instance(): void;
  export function openapi_catalog(document: string, options: unknown): string;
  export function openapi_references(name: string, text: string, limits: unknown): string[];
}
