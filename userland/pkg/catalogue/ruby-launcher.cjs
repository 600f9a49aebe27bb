#!/usr/bin/env js
// ruby.wasm is published as a library. This starts it on WASI, and main.rb reads the command line.
const fs = require("fs");
const { WASI } = require("wasi");
const { RubyVM } = require("./dist/index.umd.js");

async function main() {
  const wasip1 = new WASI({ env: { ...process.env, PWD: process.cwd() }, preopens: { "/": "/" } });
  wasip1.wasiImport.proc_exit = process.exit;
  const module = await WebAssembly.compile(fs.readFileSync(`${__dirname}/dist/ruby+stdlib.wasm`));
  const args = ["ruby", "-EUTF-8", "-e_=0", "--", ...process.argv.slice(2)];
  const { vm } = await RubyVM.instantiateModule({ module, wasip1, args });
  process.exit(Number(vm.eval(fs.readFileSync(`${__dirname}/main.rb`, "utf8")).toString()));
}

main();
