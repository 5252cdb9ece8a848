// Prints the hits for each query, for browser.rs, which puts this beside the modules and the two files.

import { readFileSync } from "node:fs";
import { hits } from "./rank.js";

const [index, queries] = ["index.json", "queries.json"].map((file) => JSON.parse(readFileSync(file, "utf8")));
console.log(JSON.stringify(queries.map((query) => hits(index, query).map(({ entry, score }) => [entry, score]))));
