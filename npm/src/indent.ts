/** Lays JSON text out as `JSON.stringify(value, null, 2)` does, and keeps every digit. */
export function indent(json: string): string {
  let depth = 0;
  let isInString = false;
  const newLine = (change: number): string => {
    depth += change;
    return `\n${"  ".repeat(depth)}`;
  };
  return json.replace(/\\.|\{\}|\[\]|["{}[\],:\s]/g, (token) => {
    if (token === '"') isInString = !isInString;
    if (isInString) return token;
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    if (token === ":") return ": ";
    return token.trim();
  });
}
