import type { RefusalReport } from "../filter.js";
import type { FitOptions, Target } from "../options.js";
import type { Finding } from "../types.js";

export interface VendorOptions<Given extends string = never> extends FitOptions<Given> {
  /** Default: chosen for each request, by its vendor, its format and each tool's `strict`. */
  target?: Target<Given> | undefined;
  /**
   * How often the model is told of a refusal and asked again. Each time is one more request, with
   * the whole prompt. Default: 2.
   */
  retries?: number | undefined;
  /**
   * Whether a stream's calls and output are all held until they are judged, so that any can be
   * repaired or retried. Default: false, and those that need no restoring stream on.
   */
  holdAll?: boolean | undefined;
  /**
   * Gets each change to tools when they are first fitted, and each repair. Default: a tool that is
   * left out is reported with `console.warn`.
   */
  onFinding?: ((finding: Finding) => void) | undefined;
  /** Gets each refusal, whether or not the model is asked again. */
  onRefusal?: ((refusal: RefusalReport) => void) | undefined;
}
