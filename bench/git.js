// The same work in Pinion's git on OPFS and in isomorphic-git on LightningFS (IndexedDB), taking turns.
import LightningFS from "@isomorphic-git/lightning-fs";
import { Buffer } from "buffer";
import { createTwoFilesPatch } from "diff";
import git from "isomorphic-git";

globalThis.Buffer = Buffer;
const DIRECTORY = "/home/user/work";
const AUTHOR = { name: "A", email: "a@example.com", timestamp: 1700000000, timezoneOffset: 0 };
const addedLines = (patch) => patch.match(/^\+(?!\+\+ )/gm)?.length ?? 0;

async function pinion(files) {
  const env = {};
  for (const role of ["AUTHOR", "COMMITTER"]) {
    env[`GIT_${role}_NAME`] = AUTHOR.name;
    env[`GIT_${role}_EMAIL`] = AUTHOR.email;
    env[`GIT_${role}_DATE`] = `${AUTHOR.timestamp} +0000`;
  }
  const placed = Object.entries(files).map(([path, text]) => [`${DIRECTORY}/${path}`, text]);
  const { createSandbox } = await import(new URL("pinion.js", location.href).href);
  const workspace = crypto.randomUUID();
  const box = await createSandbox({ workspace, env, cwd: DIRECTORY, files: Object.fromEntries(placed) });
  const run = async (script) => {
    const { stdout, stderr, exitCode } = await box.exec(script);
    if (exitCode) throw new Error(`${script}: ${stderr}`);
    return stdout;
  };
  await run("git init -q -b main");
  return {
    write: (path, text) => box.writeFile(`${DIRECTORY}/${path}`, text),
    read: async (path) => new TextDecoder().decode(await box.readFile(`${DIRECTORY}/${path}`)),
    status: async () => (await run("git status --porcelain")).split("\n").length - 1,
    diff: async () => addedLines(await run("git diff")),
    commit: async () => (await run("git add -A && git commit -qm work && git rev-parse HEAD")).trim(),
    branch: (name) => run(`git branch ${name}`),
    checkout: async (name) => void (await run(`git checkout -q ${name}`)),
  };
}

async function isomorphic(files) {
  const fs = new LightningFS(crypto.randomUUID());
  // The cache is kept between calls, and files are added together, as its manual advises.
  const repo = { fs, dir: "/work", cache: {} };
  const write = (path, text) => fs.promises.writeFile(`/work/${path}`, text);
  const read = (path) => fs.promises.readFile(`/work/${path}`, "utf8");
  const changed = async () => (await git.statusMatrix(repo)).filter((row) => row.slice(1).some((n) => n !== 1));
  await git.init({ ...repo, defaultBranch: "main" });
  const made = new Set();
  for (const path of Object.keys(files)) {
    for (const { index } of path.matchAll("/")) {
      const directory = path.slice(0, index);
      if (!made.has(directory)) await fs.promises.mkdir(`/work/${directory}`);
      made.add(directory);
    }
  }
  await Promise.all(Object.entries(files).map(([path, text]) => write(path, text)));
  return {
    write,
    read,
    status: async () => (await changed()).length,
    async diff() {
      const oid = await git.resolveRef({ ...repo, ref: "HEAD" });
      const patches = (await changed()).map(async ([filepath]) => {
        const old = new TextDecoder().decode((await git.readBlob({ ...repo, oid, filepath })).blob);
        return createTwoFilesPatch(`a/${filepath}`, `b/${filepath}`, old, await read(filepath));
      });
      return addedLines((await Promise.all(patches)).join(""));
    },
    async commit() {
      await git.add({ ...repo, filepath: (await changed()).map(([path]) => path) });
      return git.commit({ ...repo, message: "work", author: AUTHOR });
    },
    branch: (ref) => git.branch({ ...repo, ref }),
    checkout: (ref) => git.checkout({ ...repo, ref }),
  };
}

/** Gives, for each case, both engines' times and whether their answers always agreed. */
window.measureGit = async (job) => {
  const { files, rounds, edited, switched } = JSON.parse(job);
  const paths = Object.keys(files);
  const engines = [await pinion(files), await isomorphic(files)];
  const cases = {};
  let turn = 0;
  async function time(name, action, check = (_, answer) => answer) {
    const result = (cases[name] ??= { times: [[], []], agreed: true });
    const answers = [];
    for (const which of turn % 2 ? [1, 0] : [0, 1]) {
      const start = performance.now();
      const answer = await action(engines[which]);
      result.times[which].push(performance.now() - start);
      answers.push(await check(engines[which], answer));
    }
    result.agreed &&= answers[0] === answers[1];
  }
  async function edit(count) {
    const chosen = paths.filter((_, index) => index % (paths.length / count) === 0);
    for (const path of chosen) files[path] += `# edit ${turn}\n`;
    for (const engine of engines) await Promise.all(chosen.map((path) => engine.write(path, files[path])));
  }

  await time("`add -A` and `commit`, every file new", (engine) => engine.commit());
  for (; turn < rounds; turn++) {
    await time("`status`, nothing changed", (engine) => engine.status());
    await edit(edited);
    await time(`\`status\`, ${edited} files changed`, (engine) => engine.status());
    await time(`\`diff\`, ${edited} files changed`, (engine) => engine.diff());
    await time(`\`add -A\` and \`commit\`, ${edited} files changed`, (engine) => engine.commit());
  }
  for (const engine of engines) await engine.branch("before");
  await edit(switched);
  for (const engine of engines) await engine.commit();
  for (turn = 0; turn < rounds; turn++) {
    const checkout = (engine) => engine.checkout(turn % 2 ? "main" : "before");
    await time(`\`checkout\`, ${switched} files differ`, checkout, (engine) => engine.read(paths[0]));
  }
  return cases;
};
