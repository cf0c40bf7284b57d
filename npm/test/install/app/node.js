import { exercise } from "./exercise.js";

console.log(JSON.stringify(exercise()));
