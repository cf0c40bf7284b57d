import { exercise } from "./exercise.js";

// Module scope is stricter than a request: it has no randomness and no I/O.
const atModuleScope = exercise();

export default {
  test() {
    console.log(JSON.stringify([atModuleScope, exercise()]));
  },
};
