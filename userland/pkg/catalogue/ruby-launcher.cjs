#!/usr/bin/env js
// ruby.wasm is published as a library. This starts it on WASI, and main.rb reads the command line.
const fs = require("fs");
const { WASI } = require("wasi");
const { RubyVM } = require("./dist/index.umd.js");

async function main() {
  // With MT_CPU at 0, Minitest starts no threads, which this Ruby lacks.
  const env = { MT_CPU: "0", ...process.env, PWD: process.cwd() };
  const wasip1 = new WASI({ env, preopens: { "/": "/" } });
  wasip1.wasiImport.proc_exit = process.exit;
  const module = await WebAssembly.compile(fs.readFileSync(`${__dirname}/dist/ruby+stdlib.wasm`));
  const args = ["ruby", "-EUTF-8", "-e_=0", "--", ...process.argv.slice(2)];
  const { vm } = await RubyVM.instantiateModule({ module, wasip1, args });
  process.exit(Number(vm.eval(fs.readFileSync(`${__dirname}/main.rb`, "utf8")).toString()));
}

main();
