// Bundles each script of the sandbox frame into one classic script, since nothing can be imported there.
import { build } from "esbuild";

await build({
  entryPoints: [process.argv[3]],
  outfile: process.argv[2],
  bundle: true,
  minifyWhitespace: true,
  format: "iife",
  define: { "import.meta.url": '"https://sandbox.invalid/"' },
  external: ["node:*", "ws"],
  logLevel: "error",
}).catch(() => process.exit(1));
