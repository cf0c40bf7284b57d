// Alerts as the workflow commands of GitHub Actions.

import { visible } from "../output.js";
import type { Alert } from "./alerts.js";

export function annotationsOf(alerts: Alert[]): string {
  return alerts.map((alert) => `${annotationOf(alert)}\n`).join("");
}

function annotationOf({ level, code, file, region, text }: Alert): string {
  const place = file !== undefined &&
    region && {
      file,
      line: region.line,
      endLine: region.line,
      col: region.column,
      endColumn: region.endColumn,
    };
  const properties = Object.entries({ title: `toolshape ${code}`, ...place })
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`)
    .join(",");
  const data = text.replace(/[%\r\n]/g, encodeURIComponent);
  // The runner's own escapes leave the other control characters of a file's name as they are.
  return `::${level === "note" ? "notice" : level} ${visible(properties)}::${data}`;
}
