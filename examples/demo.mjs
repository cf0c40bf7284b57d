// `make demo`: one server's tools, two vendors, and calls on their way back.

import { readFileSync } from "node:fs";
import { fit } from "toolshape";

const { tools } = JSON.parse(readFileSync(new URL("tracker.json", import.meta.url), "utf8"));
const [source] = tools;
const intended = { id: 7, priority: 1, assignee: null, fields: { team: "billing" } };

console.log(`The server's tool, ${source.name}`);
showProperties(source);

for (const target of ["openai-strict", "gemini"]) {
  const toolset = fit(tools, { target });
  const [fitted] = toolset.tools;
  console.log(`\nFitted for ${target}, as ${fitted.name}`);
  showProperties(fitted);

  console.log("\n  What changed");
  for (const { tool, grade, pointer, message } of toolset.findings) {
    if (tool === source.name) console.log(`    ${grade} ${pointer}: ${message}`);
  }

  const sent = toolset.express(source.name, intended);
  const call = toolset.call(sent.name, sent.arguments);
  if (!call.ok) throw new Error(call.result.content[0].text);
  console.log(`\n  The model sends   ${sent.name} ${JSON.stringify(sent.arguments)}`);
  console.log(`  The server gets   ${call.name} ${call.argumentsJson}`);

  const bad = { ...sent.arguments, id: 0 };
  const refused = toolset.call(sent.name, bad);
  if (refused.ok) throw new Error("a call with id 0 got through");
  console.log(`\n  The model sends   ${sent.name} ${JSON.stringify(bad)}`);
  console.log(`  It is refused     ${refused.result.content[0].text}`);
}

function showProperties({ inputSchema }) {
  for (const [name, schema] of Object.entries(inputSchema.properties)) {
    console.log(`  ${name}: ${JSON.stringify(schema)}`);
  }
}
