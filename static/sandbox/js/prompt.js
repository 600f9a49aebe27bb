// Evaluates lines as they are typed.
import { parse } from "acorn";
import { describeError } from "./process.js";

const OPTIONS = { ecmaVersion: "latest", allowAwaitOutsideFunction: true };

/** Makes declarations global, since each `eval` keeps its `let` to itself. Gives nothing if more must be typed. */
function prepare(source) {
  if (/^\s*\{.*\}\s*$/s.test(source)) return `(${source})`;
  try {
    for (const { type, kind, id, start, end } of parse(source, OPTIONS).body.reverse()) {
      const [before, text, after] = [source.slice(0, start), source.slice(start, end), source.slice(end)];
      if (type === "VariableDeclaration") source = `${before}var${text.slice(kind.length)}${after}`;
      if (type === "ClassDeclaration") source = `${before}var ${id.name} = ${text};${after}`;
    }
  } catch (error) {
    if (error.pos >= source.trimEnd().length || /^Unterminated (template|comment)/.test(error.message))
      return undefined;
  }
  // What awaits at the top level is one expression, perhaps assigned, or it is not for this prompt.
  const [, target, awaited] = /^\s*(?:var (.+?)=)?\s*(await\b.*?);?\s*$/s.exec(source) ?? [];
  if (!awaited) return source;
  const names = target?.match(/[\w$]+/g);
  return `${target ? `var ${names};` : ""}({ pending: (async () => ${target ? `void (${target}=${awaited})` : awaited})() })`;
}

export function interact(process, loader, { readline, util }) {
  const lines = readline.createInterface({ input: process.stdin, output: process.stdout });
  const colors = process.stdout.isTTY && process.stdout.hasColors();
  let typed = "";
  const prompt = () => process.stdout.write(typed ? "... " : "> ");
  const report = (error) => console.error(describeError(error));
  process.on("uncaughtException", report);
  (async () => {
    prompt();
    for await (const line of lines) {
      if (line.trim() === ".exit") break;
      const source = prepare((typed += `${line}\n`));
      try {
        if (source?.trim()) {
          const value = loader.evaluateGlobally(source);
          globalThis._ = /\(\{ pending: \(async/.test(source) ? await value.pending : value;
          console.log(util.inspect(globalThis._, { colors }));
        }
      } catch (error) {
        report(error);
      }
      if (source !== undefined) typed = "";
      prompt();
    }
    process.exit();
  })();
}
