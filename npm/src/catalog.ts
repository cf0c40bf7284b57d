// A catalog's text as the value that users get.

import { guardSavedValues, parseKeepingDigits } from "./hidden-digits.js";
import type { Catalog } from "./types.js";

export function parseCatalog(json: string): Catalog {
  const catalog = parseKeepingDigits<Catalog>(json);
  guardSavedValues(catalog.tools);
  return catalog;
}
