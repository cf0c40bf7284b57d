import { engine } from "./engine.js";
import { text } from "./json.js";
import type { Profile, TargetName } from "./options.js";

/** The built-in targets. Each can be changed and passed as the option `target`. */
export function targets(): (Profile & { name: TargetName; summary: string })[] {
  return JSON.parse(engine.enter((wasm) => wasm.targets()));
}

/** The target for an MCP client, by the name in its `clientInfo`. `portable` if it is unknown. */
export function targetForClient(clientName: string): TargetName {
  const name = text(clientName, "the client's name");
  return engine.enter((wasm) => wasm.target_for_client(name) as TargetName);
}
