import {
  check,
  createFilter,
  type FitOptions,
  fit,
  fitOutput,
  type Profile,
  type Target,
  type TargetName,
  targetForClient,
  targets,
} from "toolshape";
import { toolshapeMiddleware } from "toolshape/ai";
import { fitFetch } from "toolshape/fetch";
import { type AdapterOptions, withToolshape } from "toolshape/mcp";

declare const wire: Parameters<typeof withToolshape>[0];

// @ts-expect-error Each function refuses a mistyped name.
fit([], { target: "opnai" });
// @ts-expect-error
check([], { target: "opnai" });
// @ts-expect-error
fitOutput({}, { target: "opnai" });
// @ts-expect-error
fitFetch({ target: "opnai" });
// @ts-expect-error
toolshapeMiddleware({ target: "opnai" });
// @ts-expect-error
createFilter({ target: "opnai" });
// @ts-expect-error
withToolshape(wire, { target: "opnai" });

const mistyped = "opnai";
// @ts-expect-error So it is wherever the name is written.
fit([], { target: mistyped });
// @ts-expect-error
fit([], { target: ["gemini", "opnai"] });
// @ts-expect-error
fit([], { target: Math.random() < 0.5 ? "gemini" : "opnai" });
// @ts-expect-error
fit([], { target: { version: 1, extends: "opnai" } });
// @ts-expect-error
fit([], { target: { version: 1, extends: ["mcp", "opnai"] } });
// @ts-expect-error
fit([], { target: [{ version: 1, extends: "opnai" }, "gemini"] });
// @ts-expect-error
fit([], { target: [{ version: 1, extends: "mcp" }, "opnai"] });
// @ts-expect-error
({ version: 1, extends: "opnai" }) satisfies Profile;
// @ts-expect-error
({ target: "opnai" }) satisfies AdapterOptions;
// @ts-expect-error
"opnai" satisfies Target;

// Text that is known only at run time is judged then.
const target = process.env.TARGET;
fit([], { target });
check([], { target });
fitOutput({}, { target });
fitFetch({ target });
toolshapeMiddleware({ target });
createFilter({ target });
withToolshape(wire, { target });
fit([], { target: target ?? "gemini" });
fit([], { target: `${target}-strict` });
fit([], { target: target?.split(",") });
fit([], { target: ["gemini", String(target)] });
const options: FitOptions<string> = { target };
fit([], options);

// A profile's `extends` is a `string` once the profile is in a variable.
const gateway = { version: 1, name: "gateway", extends: "openai-strict", allow: ["minLength"] };
fit([], { target: gateway });
fit([], { target: [gateway, "gemini", { version: 1, name: "mine", extends: gateway }] });
fit([], { target: JSON.stringify(gateway) });
fit([], { target: ' {"version": 1}' });
fit([], { target: '["gemini", "mcp"]' });
fit([], { target: JSON.parse("{}") });

fit([], { target: targetForClient("cursor") });
fit([], { target: targets() });
export const fitFor = <Name extends TargetName>(name: Name) => fit([], { target: name });
export const fitWith = (given?: FitOptions) => fit([], { ...given, repair: false });
