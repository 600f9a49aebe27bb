// console, which formats values with the code of Node.js itself.
import { formatWithOptions, inspect } from "node-inspect-extracted";

function table(data, chosen) {
  const isRecord = (row) => typeof row === "object" && row !== null;
  const entries = Object.entries(data);
  const columns = chosen ?? [...new Set(entries.flatMap(([, row]) => (isRecord(row) ? Object.keys(row) : [])))];
  const hasValues = entries.some(([, row]) => !isRecord(row));
  const show = (value) => inspect(value, { breakLength: Infinity, depth: 0 });
  const cells = ([index, row]) => [
    index,
    ...columns.map((column) => (isRecord(row) && column in row ? show(row[column]) : "")),
    ...(hasValues ? [isRecord(row) ? "" : show(row)] : []),
  ];
  const rows = [["(index)", ...columns, ...(hasValues ? ["Values"] : [])], ...entries.map(cells)];
  const widths = rows[0].map((_, index) => rows.reduce((most, row) => Math.max(most, row[index].length), 0));
  const rule = ([left, middle, right]) => left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const [head, ...body] = rows.map(
    (row) => `│ ${row.map((cell, index) => cell.padEnd(widths[index])).join(" │ ")} │`,
  );
  return [rule("┌┬┐"), head, rule("├┼┤"), ...body, rule("└┴┘")].join("\n");
}

export class Console {
  constructor(first, second) {
    const { stdout, stderr = stdout } = first.write ? { stdout: first, stderr: second } : first;
    const [counts, started] = [new Map(), new Map()];
    let indent = "";
    const printer =
      (stream) =>
      (...values) => {
        const text = formatWithOptions({ colors: Boolean(stream.isTTY && stream.hasColors()) }, ...values);
        stream.write(`${indent ? text.replace(/^/gm, indent) : text}\n`);
      };
    const [log, error] = [printer(stdout), printer(stderr)];
    const group = (...labels) => (labels.length && log(...labels), void (indent += "  "));
    const timeLog = (label = "default", ...values) =>
      log("%s: %sms", label, (performance.now() - started.get(label)).toFixed(3), ...values);
    Object.assign(this, { log, info: log, debug: log, error, warn: error, group, groupCollapsed: group, timeLog });
    Object.assign(this, {
      assert: (truth, message, ...values) =>
        truth ? undefined : error(`Assertion failed${message === undefined ? "" : `: ${message}`}`, ...values),
      clear: () => void (stdout.isTTY && stdout.write("\x1b[1;1H\x1b[0J")),
      count: (label = "default") =>
        log("%s: %d", label, counts.set(label, (counts.get(label) ?? 0) + 1).get(label)),
      countReset: (label = "default") => void counts.delete(label),
      dir: (value, options) => log("%s", inspect(value, options)),
      groupEnd: () => void (indent = indent.slice(2)),
      table: (data, columns) => log(typeof data === "object" && data ? table(data, columns) : data),
      time: (label = "default") => void started.set(label, performance.now()),
      timeEnd: (label = "default") => (timeLog(label), void started.delete(label)),
      trace: (...values) => error(new Error(formatWithOptions({}, ...values)).stack.replace(/^Error/, "Trace")),
    });
  }
}
