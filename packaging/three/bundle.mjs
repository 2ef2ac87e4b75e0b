// Writes resources/page/three.js, with the licence at its head, so that every exported page carries it.
import { readFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { version } = JSON.parse(readFileSync("node_modules/three/package.json", "utf8"));
const licence = readFileSync("node_modules/three/LICENSE", "utf8");
buildSync({
  entryPoints: ["entry.js"],
  outfile: "../../resources/page/three.js",
  bundle: true,
  minify: true,
  globalName: "THREE",
  target: "es2022",
  legalComments: "none",
  banner: { js: `/* three.js ${version}, bundled by packaging/three/bundle.mjs\n\n${licence}*/` },
});
