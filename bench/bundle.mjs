// Bundles a script of bench/ with its peers. just-bash names node:zlib, which no browser has and only gzip needs.
import { build } from "esbuild";

const withoutZlib = {
  name: "without-zlib",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:zlib$/ }, ({ path }) => ({ path, namespace: "absent" }));
    onLoad({ filter: /./, namespace: "absent" }, () => ({ contents: "module.exports = {}" }));
  },
};

await build({
  entryPoints: [process.argv[3] ?? "bench/engines.js"],
  outfile: process.argv[2],
  bundle: true,
  format: "esm",
  plugins: [withoutZlib],
  logLevel: "error",
});
