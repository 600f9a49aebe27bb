// The graph of ES modules: linking, the order of evaluation, and keeping imports up to date.

function valueOf(getter) {
  try {
    return getter?.();
  } catch {
    return undefined; // In a cycle, a variable is read before its declaration has run.
  }
}

class Module {
  importers = new Set();
  #namespace;

  constructor(path) {
    this.path = path;
  }

  get namespace() {
    if (!this.#namespace) {
      this.#namespace = Object.create(null, { [Symbol.toStringTag]: { value: "Module" } });
      this.changed();
    }
    return this.#namespace;
  }

  /** Passes new values on. It returns `value`, so that it can stand around an assignment. */
  changed(value, seen = new Set([this])) {
    if (this.#namespace)
      for (const name of [...new Set(this.names())].sort()) this.#namespace[name] = valueOf(this.getter(name));
    for (const importer of this.importers) {
      importer.bind();
      if (importer.forwardsAny && !seen.has(importer)) importer.changed(value, seen.add(importer));
    }
    return value;
  }
}

/** CommonJS, JSON or a built-in module, as `import` sees it. */
export class ForeignModule extends Module {
  #load;
  #exports;
  #loaded = false;

  constructor(path, load) {
    super(path);
    this.#load = load;
  }

  link() {}

  names() {
    return ["default", ...(this.path.endsWith(".json") ? [] : Object.keys(Object(this.#exports)))];
  }

  getter(name) {
    if (name === "default") return () => this.#exports;
    return name in Object(this.#exports) ? () => this.#exports[name] : undefined;
  }

  *evaluate() {
    if (this.#loaded) return;
    [this.#exports, this.#loaded] = [this.#load(), true];
    this.changed();
  }
}

export class SourceModule extends Module {
  #shape;
  #steps;
  #getters;
  #setImports;
  #dependencies;
  #sources = [];
  /** Set once evaluation has begun, and settled when it has ended. */
  #outcome;

  constructor(path, shape, meta, importer) {
    super(path);
    this.#shape = shape;
    const imported = new Set(shape.imports.map(({ local }) => local));
    this.forwardsAny =
      shape.forwards.size || shape.stars.length || [...shape.locals.values()].some((local) => imported.has(local));
    this.#steps = (0, shape.body)(this, meta, importer);
    this.#steps.next();
  }

  connect(getters, setImports) {
    this.#getters = new Map([...this.#shape.locals.keys()].map((name, index) => [name, getters[index]]));
    this.#setImports = setImports;
  }

  /** Loads all that it needs, with `find(specifier, path)`, before any of it runs. */
  link(find, seen = new Set()) {
    if (this.#outcome || seen.has(this)) return;
    this.#dependencies ??= this.#shape.requests.map((specifier) => find(specifier, this.path));
    for (const dependency of this.#dependencies) dependency.link(find, seen.add(this));
  }

  names(seen = new Set()) {
    if (seen.has(this)) return [];
    const starred = this.#shape.stars.flatMap((request) => this.#dependencies[request].names(seen.add(this)));
    return [
      ...this.#getters.keys(),
      ...this.#shape.forwards.keys(),
      ...starred.filter((name) => name !== "default"),
    ];
  }

  getter(name, seen = new Set()) {
    if (this.#getters.has(name)) return this.#getters.get(name);
    if (seen.has(this)) return undefined;
    const forward = this.#shape.forwards.get(name);
    if (forward) return this.#source(forward, seen.add(this));
    for (const request of name === "default" ? [] : this.#shape.stars) {
      const getter = this.#dependencies[request].getter(name, seen.add(this));
      if (getter) return getter;
    }
    return undefined;
  }

  #source({ request, name }, seen) {
    const dependency = this.#dependencies[request];
    return name === undefined ? () => dependency.namespace : dependency.getter(name, seen);
  }

  bind() {
    this.#setImports(
      ...this.#shape.imports.map((entry, index) => valueOf((this.#sources[index] ??= this.#source(entry)))),
    );
  }

  #subscribe() {
    for (const dependency of this.#dependencies) dependency.importers.add(this);
    this.bind();
  }

  /** Yields each promise that must be awaited. `ancestors` are the modules that this run is inside. */
  *evaluate(ancestors = []) {
    if (ancestors.includes(this)) return this.#subscribe();
    if (this.#outcome) {
      if (!this.#outcome.ended) yield this.#outcome.promise;
      if ("error" in this.#outcome) throw this.#outcome.error;
      return undefined;
    }
    const outcome = (this.#outcome = Promise.withResolvers());
    try {
      for (const dependency of this.#dependencies) yield* dependency.evaluate([...ancestors, this]);
      this.#checkImports();
      this.#subscribe();
      const step = this.#steps.next();
      if (this.#shape.isAsync) yield step;
      return this.changed();
    } catch (error) {
      throw (outcome.error = error);
    } finally {
      outcome.resolve((outcome.ended = true));
    }
  }

  #checkImports() {
    const { imports, forwards, requests } = this.#shape;
    const missing = [...imports, ...forwards.values()].find((entry) => !this.#source(entry));
    if (!missing) return;
    const module = `The requested module '${requests[missing.request]}'`;
    throw new SyntaxError(`${module} does not provide an export named '${missing.name}' (in ${this.path})`);
  }
}
