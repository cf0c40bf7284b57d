import { writeFileSync } from "node:fs";
import { books, shelves } from "./exercise.js";

writeFileSync("books.json", JSON.stringify(books()));
writeFileSync("shelves.json", JSON.stringify(shelves()));
