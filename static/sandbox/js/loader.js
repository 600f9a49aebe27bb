// `require` and `import`. The kernel finds each file and says what kind it is.
import paths from "path-browserify";
import { toPath } from "./files.js";
import { ForeignModule, SourceModule } from "./modules.js";
import { compileModule, evaluate, explainSyntax, rewriteScript } from "./syntax.js";
import { fileURLToPath, pathToFileURL } from "./url.js";

const ABSENT =
  "async_hooks cluster dgram dns http http2 https inspector net querystring repl tls v8 vm worker_threads zlib";

const coded = (code, message) => Object.assign(new Error(message), { code });
const withoutPreamble = (source) => source.replace(/^\ufeff?(#!.*)?/, "");

/** Stands for a module that `js` lacks. Packages load many that they never use, so only a use of it throws. */
function absent(name) {
  const refuse = () => {
    throw coded("ERR_UNKNOWN_BUILTIN_MODULE", `js does not have the module '${name}' of Node.js`);
  };
  const isProbe = (target, key) => key in target || typeof key === "symbol" || ["then", "__esModule"].includes(key);
  const lookUp = (otherwise) => (target, key) => (isProbe(target, key) ? target[key] : otherwise());
  const member = new Proxy(function () {}, { apply: refuse, construct: refuse, get: lookUp(refuse) });
  return new Proxy({}, { has: () => true, get: lookUp(() => member) });
}

export class Loader {
  #system;
  #fs;
  #builtins;
  #cache = Object.create(null);
  #graph = new Map();
  #main;
  #entry = paths.resolve("[eval]");

  constructor({ system, fs, process }, builtins) {
    [this.#system, this.#fs, this.#builtins] = [system, fs, builtins];
    for (const name of ABSENT.split(" ")) builtins[name] = absent(name);
    const isBuiltin = (name) => Object.hasOwn(builtins, name.replace(/^node:/, ""));
    const createRequire = (path) =>
      this.commonModule(String(path).startsWith("file:") ? fileURLToPath(path) : toPath(path)).require;
    builtins.module = { createRequire, isBuiltin, builtinModules: [...Object.keys(builtins), "module"] };
    process.getBuiltinModule = (name) => (isBuiltin(name) ? builtins[name.replace(/^node:/, "")] : undefined);
    // Packages hide `import()` from their compilers in `new Function`.
    const construct = (Native, words) => {
      if (!/\bimport\s*\(/.test(words.at(-1))) return new Native(...words);
      const source = rewriteScript(`(${new Native(...words)})`, this.#entry);
      return new Native("__import", `return ${source}`)(this.#importer(this.#entry));
    };
    globalThis.Function = Function.prototype.constructor = new Proxy(Function, {
      construct: (Native, words, target) =>
        target === globalThis.Function ? construct(Native, words) : Reflect.construct(Native, words, target),
    });
  }

  #resolve(specifier, parent, importing) {
    const name = specifier.replace(/^node:/, "");
    if (Object.hasOwn(this.#builtins, name)) return { path: `node:${name}`, format: "builtin" };
    if (name !== specifier)
      throw coded("ERR_UNKNOWN_BUILTIN_MODULE", `js does not have the module '${specifier}' of Node.js`);
    const directory = parent.endsWith("/") ? paths.resolve(parent) : paths.dirname(parent);
    const found = this.#system.call("resolve_module", specifier, directory, importing);
    if (found.code) throw coded(found.code, `${found.message}${parent === this.#entry ? "" : ` from ${parent}`}`);
    return found.path.startsWith("node:") ? this.#resolve(found.path) : found;
  }

  commonModule(path) {
    const module = {
      id: path,
      filename: path,
      path: paths.dirname(path),
      exports: {},
      loaded: false,
      children: [],
    };
    const resolved = new Map();
    const find = (specifier) =>
      resolved.get(specifier) ?? resolved.set(specifier, this.#resolve(specifier, path, false)).get(specifier);
    const require = (specifier) => this.#require(find(specifier), module);
    const resolve = (specifier) => (find(specifier).format === "builtin" ? specifier : find(specifier).path);
    Object.defineProperty(require, "main", { get: () => this.#main });
    return Object.defineProperty(module, "require", {
      value: Object.assign(require, { resolve, cache: this.#cache }),
    });
  }

  #importer(parent) {
    return async (specifier) => {
      await undefined;
      return this.#evaluate(this.#find(String(specifier), parent));
    };
  }

  /** Gives a file's function if it is CommonJS, and otherwise its ES module. */
  #compile({ path, format }, text) {
    if (this.#graph.get(path) instanceof SourceModule) return this.#graph.get(path);
    const source = withoutPreamble(text ?? this.#fs.readFileSync(path, "utf8"));
    if (format !== "module")
      try {
        const parameters = "exports,require,module,__filename,__dirname,__import";
        return evaluate(`(function(${parameters}){${rewriteScript(source, path)}\n})`, path);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        explainSyntax(source, path, !format);
      }
    const resolve = (specifier) => {
      const found = this.#resolve(specifier, path, true);
      return found.format === "builtin" ? found.path : pathToFileURL(found.path).href;
    };
    const meta = { dirname: paths.dirname(path), filename: path, resolve, url: pathToFileURL(path).href };
    meta.main = path === this.#entry;
    const module = new SourceModule(path, compileModule(source, path), meta, this.#importer(path));
    return this.#graph.set(path, module).get(path);
  }

  #require(found, parent, compiled) {
    const { path, format } = found;
    if (format === "builtin") return this.#builtins[path.slice("node:".length)];
    if (format === "addon") throw coded("ERR_DLOPEN_FAILED", `${path} is native code, which a browser cannot run`);
    if (this.#cache[path]) return this.#cache[path].exports;
    if (format !== "json") compiled ??= this.#compile(found);
    if (compiled instanceof SourceModule) return this.#evaluateNow(compiled);
    const module = (this.#cache[path] = Object.assign(this.commonModule(path), { parent }));
    if (parent === null) this.#main = Object.assign(module, { id: "." });
    try {
      if (format === "json") module.exports = JSON.parse(withoutPreamble(this.#fs.readFileSync(path, "utf8")));
      else
        compiled.call(
          module.exports,
          module.exports,
          module.require,
          module,
          path,
          module.path,
          this.#importer(path),
        );
    } catch (error) {
      delete this.#cache[path];
      throw format === "json" ? Object.assign(error, { message: `${path}: ${error.message}` }) : error;
    }
    module.loaded = true;
    return module.exports;
  }

  #find = (specifier, parent) => {
    const found = this.#resolve(specifier, parent, true);
    const { path, format } = found;
    if (!this.#graph.has(path)) {
      const compiled = (format && format !== "module") || this.#cache[path] ? undefined : this.#compile(found);
      const load = () => this.#require(found, undefined, compiled);
      if (!(compiled instanceof SourceModule)) this.#graph.set(path, new ForeignModule(path, load));
    }
    return this.#graph.get(path);
  };

  async #evaluate(module) {
    module.link(this.#find);
    const steps = module.evaluate();
    for (let step = steps.next(); !step.done;)
      step = await step.value.then(
        () => steps.next(),
        (error) => steps.throw(error),
      );
    return module.namespace;
  }

  #evaluateNow(module) {
    module.link(this.#find);
    const steps = module.evaluate();
    if (!steps.next().done)
      steps.throw(
        coded("ERR_REQUIRE_ASYNC_MODULE", `${module.path} is in a cycle or awaits at its top level: use import()`),
      );
    return module.namespace;
  }

  /** The main program. For an ES module, these give the promise of its end. */
  runFile(name, onlyCheck) {
    const found = this.#resolve(name, this.#entry, false);
    this.#entry = found.path;
    const compiled = found.format === "json" ? undefined : this.#compile(found);
    if (onlyCheck) return undefined;
    return compiled instanceof SourceModule ? this.#evaluate(compiled) : void this.#require(found, null, compiled);
  }

  runSource(source, path, format, onlyCheck, print) {
    const compiled = this.#compile({ path: (this.#entry = path), format }, source);
    if (onlyCheck) return undefined;
    if (compiled instanceof SourceModule) {
      if (print) throw coded("ERR_EVAL_ESM_CANNOT_PRINT", "--print cannot be used with an ES module");
      return this.#evaluate(compiled);
    }
    const value = this.evaluateGlobally(source);
    return print ? console.log(value) : undefined;
  }

  /** Gives the value of a script, whose `require` and `module` are globals. */
  evaluateGlobally(source) {
    const path = this.#entry;
    if (!globalThis.require) {
      const module = this.commonModule(path);
      const names = { __filename: paths.basename(path), __dirname: ".", __import: this.#importer(path) };
      Object.assign(globalThis, names, { module, exports: module.exports, require: module.require });
    }
    return evaluate(rewriteScript(withoutPreamble(source), path), path);
  }
}
