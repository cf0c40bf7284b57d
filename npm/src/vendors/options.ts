import type { RefusalReport } from "../filter.js";
import { FIT_OPTIONS, type OptionKinds } from "../option-names.js";
import type { FitOptions, Target } from "../options.js";
import type { Finding } from "../types.js";

export interface VendorOptions<Given extends string = never> extends FitOptions<Given> {
  /** Default: chosen for each request, by its vendor, its format and each tool's `strict`. */
  target?: Target<Given> | undefined;
  /** How many times the model is asked to correct a call, each in a new request. Default: 2. */
  retries?: number | undefined;
  /** Holds back a stream's calls and structured output until they are validated. Default: false. */
  holdAll?: boolean | undefined;
  /** Gets each finding and each repair. Default: `console.warn` for a tool that is left out. */
  onFinding?: ((finding: Finding) => void) | undefined;
  /** Gets each refusal, even if the model is asked again. */
  onRefusal?: ((refusal: RefusalReport) => void) | undefined;
}

export const VENDOR_OPTIONS: OptionKinds<VendorOptions> = {
  ...FIT_OPTIONS,
  retries: "other",
  holdAll: "other",
  onFinding: "function",
  onRefusal: "function",
};
