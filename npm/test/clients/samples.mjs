// The tools that the tests share, and calls of them as a model writes them and as they are meant.

const LABELS = { type: "object", additionalProperties: { type: "string" } };

/** No vendor takes its name, and no strict one its map. */
export const LABEL = {
  name: "issues/label",
  description: "Labels an issue.",
  strict: true,
  inputSchema: {
    type: "object",
    properties: { id: { type: "integer", minimum: 1 }, labels: LABELS },
    required: ["id", "labels"],
  },
};

/** It needs no restoring. */
export const WEATHER = {
  name: "weather",
  inputSchema: {
    type: "object",
    properties: { city: { type: "string" }, days: { type: "integer", maximum: 7 } },
    required: ["city"],
  },
};

const TEAM = 'é😀😀😀😀😀 "web"';
export const labelsMeant = { team: TEAM };
export const labelsWritten = [{ key: "team", value: TEAM }];
export const written = (id) => ({ name: "issues_label", args: { labels: labelsWritten, id } });
export const meant = (id) => ({ name: "issues/label", args: { id, labels: labelsMeant } });
export const weather = (days) => ({ name: "weather", args: { city: "Rio de Janeiro", days } });

/** An output whose root no strict vendor takes. */
export const SCORES = { type: "object", additionalProperties: { type: "integer", minimum: 0 } };
export const SCORE_LIST = { type: "array", items: SCORES };
export const scoresWritten = (value) => JSON.stringify({ value: [[{ key: "ana", value }]] });
