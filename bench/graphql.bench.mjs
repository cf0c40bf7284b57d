// Time from a schema and its operations to tools, beside the time that graphql-js takes only to
// build that schema and validate those operations.

import { buildSchema, parse, validate, version } from "graphql";
import { fromGraphQL } from "toolshape/graphql";
import { corpusIsMissing, readSet } from "../npm/test/graphql/sets.mjs";
import { median, race, ratios, report } from "./race.mjs";

function withToolshape({ schema, operations }) {
  return fromGraphQL({ schema, operations }).tools.length;
}

function withGraphQLJs({ schema, operations }) {
  const built = buildSchema(schema, { assumeValid: true });
  return Object.values(operations).filter((text) => validate(built, parse(text)).length === 0)
    .length;
}

function run(contender, set) {
  const [handled, expected] = [contender(set), Object.keys(set.operations).length];
  if (handled !== expected) throw new Error(`${contender.name} took ${handled} of ${expected}`);
}

if (corpusIsMissing) {
  console.log(`graphql: skipped, ${corpusIsMissing}`);
} else {
  console.log(`fromGraphQL, against graphql-js ${version}`);
  for (const name of ["github", "saleor"]) {
    const set = readSet(name);
    const { ours, peer } = await race({
      ours: () => run(withToolshape, set),
      peer: () => run(withGraphQLJs, set),
    });
    report(name, ratios(ours, peer), { note: `${median(ours).toFixed(0)} ms` });
  }
}
