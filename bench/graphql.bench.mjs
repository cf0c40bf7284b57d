// Time from a schema and its operations to tools, beside the time that graphql-js takes only to
// build that schema and validate those operations. Runs alternate, so that noise hits both alike.

import { buildSchema, parse, validate, version } from "graphql";
import { fromGraphQL } from "toolshape/graphql";
import { corpusIsMissing, readSet } from "../npm/test/graphql/sets.mjs";

const WARM_UP = 5;
const RUNS = 21;

function withToolshape({ schema, operations }) {
  return fromGraphQL({ schema, operations }).tools.length;
}

function withGraphQLJs({ schema, operations }) {
  const built = buildSchema(schema, { assumeValid: true });
  return Object.values(operations).filter((text) => validate(built, parse(text)).length === 0)
    .length;
}

function time(contender, set) {
  const start = performance.now();
  const handled = contender(set);
  const elapsed = performance.now() - start;
  const expected = Object.keys(set.operations).length;
  if (handled !== expected) throw new Error(`${contender.name} took ${handled} of ${expected}`);
  return elapsed;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

if (corpusIsMissing) {
  console.log(`graphql: skipped, ${corpusIsMissing}`);
} else {
  for (const name of ["github", "saleor"]) {
    const set = readSet(name);
    const pairs = Array.from({ length: WARM_UP + RUNS }, () => [
      time(withToolshape, set),
      time(withGraphQLJs, set),
    ]).slice(WARM_UP);
    const [ours, theirs] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    console.log(
      `graphql, ${name}: toolshape ${ours.toFixed(1)} ms, graphql-js ${version} ` +
        `${theirs.toFixed(1)} ms; ${(ours / theirs).toFixed(2)} times its time`,
    );
  }
}
