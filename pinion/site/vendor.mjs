// Bundles each static/vendor/NAME.js, with the npm code and CSS that it imports, to NAME.js and .css.
// imports.json lists the chunks that each output needs before it can run.
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const { metafile } = await build({
  metafile: true,
  entryPoints: ["static/vendor/*.js"],
  outdir: process.argv[2],
  entryNames: "[name]",
  chunkNames: "chunk-[hash]",
  assetNames: "[name]-[hash]",
  loader: { ".svg": "text", ".woff": "file", ".woff2": "file", ".ttf": "file", ".eot": "file" },
  // Given this, CodeMirror parses for 100 ms at a time unless a key waits, which holds up terminals and replies.
  // Without it, it keeps to the browser's idle time.
  define: { "navigator.scheduling": "undefined" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  logLevel: "error",
}).catch(() => process.exit(1));

const needs = ({ imports }) => imports.filter(({ kind }) => kind === "import-statement").map(({ path }) => basename(path));
const listing = Object.entries(metafile.outputs).map(([path, output]) => [basename(path), needs(output)]);
writeFileSync(join(process.argv[2], "imports.json"), JSON.stringify(Object.fromEntries(listing)));
