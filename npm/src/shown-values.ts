// Keeps a model from being shown an integer that JavaScript has rounded.

import { withRoundedValues } from "./hidden-digits.js";
import { FIT_OPTIONS, knownOptions } from "./option-names.js";
import type { FitOptions, Profile, Target } from "./options.js";

/**
 * What `fitWith` makes of `options`. If its schemas list an integer that a number would round, it
 * fits again as for a target that takes none: the integer is then written as a string, or in the
 * description. A bound alone is no cause for that, since nobody copies it into a call.
 */
export function fitForJavaScript<Fitted>(
  given: FitOptions<string> | undefined,
  fitWith: (options: FitOptions<string>) => Fitted,
  schemasOf: (fitted: Fitted) => unknown[],
): Fitted {
  const options = knownOptions(given, FIT_OPTIONS);
  const fitted = fitWith(options);
  if (schemasOf(fitted).every((schema) => withRoundedValues(schema).length === 0)) return fitted;
  return fitWith({ ...options, target: withSafeNumbers(options.target ?? "portable") });
}

function withSafeNumbers(target: Target<string>): Profile<string> {
  const isJson = typeof target === "string" && /^\s*[[{]/.test(target);
  const parent: Target<string> = isJson ? JSON.parse(target.trim()) : target;
  const name = [parent].flat().map((it) => (typeof it === "string" ? it : (it.name ?? "custom")));
  return { version: 1, name: name.join("+"), extends: parent, rules: [{ rule: "safe-numbers" }] };
}
