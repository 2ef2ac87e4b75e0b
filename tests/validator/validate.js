// Prints, as one JSON array, the Khronos validator's findings for each GLB file named.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

const UNLIMITED = 0; // with a limit, mere hints could crowd out an error
const check = async (path) => (await validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: UNLIMITED })).issues;

Promise.all(process.argv.slice(2).map(check)).then((reports) => console.log(JSON.stringify(reports)));
