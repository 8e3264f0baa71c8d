// The files that a history starts with, and the steps that edit them.

import { changedPaths, LIBRARY, linesOf, plantedIn, repaired, TWIN_LINE, withLines } from "./planted.ts";

const NEW_PATHS = ["src/c.js", "src/d.js"];

const startingText = (name) => [1, 2, 3].map((number) => `${name}${number}();\n${TWIN_LINE}\n`).join("");
export const STARTING_FILES = {
  "src/a.js": startingText("alpha"),
  "src/b.js": startingText("beta"),
  [LIBRARY]: "export const library = 1;\n",
};

export function editablePaths({ repository }) {
  return Object.keys(repository.files).filter((path) => path !== LIBRARY).sort();
}

export function plainLine(world) {
  return `work${world.newNumber()}();`;
}

export function bugLine(world, choose) {
  return `${choose(["crash", "crash", "crash", "misuse", "needs"])}(b${world.newNumber()}, 0);`;
}

/** `change(lines, at)` gives a file's new lines. `at` is a planted line more often than chance would have it. */
function editFile(world, choose, change) {
  const { files } = world.repository;
  const planted = choose([true, false]) ? choose(plantedIn(files)) : undefined;
  const path = planted?.file ?? choose(editablePaths(world));
  if (!path) return false;
  const lines = linesOf(files[path]);
  return write(world, withLines(files, path, change(lines, planted ? planted.line - 1 : choose([...lines.keys()]))));
}

export function insert(world, choose, line) {
  return editFile(world, choose, (lines) => lines.toSpliced(choose([...lines.keys(), lines.length]), 0, line));
}

export function write({ repository }, files) {
  if (changedPaths(repository.files, files).length === 0) return false;
  repository.write(files);
  return true;
}

function freePath({ repository }, choose) {
  return choose(NEW_PATHS.filter((path) => !repository.files[path]));
}

export const EDITS = {
  "add a line": { weight: 4, run: (world, choose) => insert(world, choose, plainLine(world)) },
  "add a bug": { weight: 12, run: (world, choose) => insert(world, choose, bugLine(world, choose)) },
  "fail the gate or a criterion": {
    weight: 1,
    run: (world, choose) => insert(world, choose, `${choose(["broken", "obscure"])}(b${world.newNumber()}, 0);`),
  },
  "copy a line": {
    weight: 2,
    run: (world, choose) =>
      editFile(world, choose, (lines, at) => {
        world.twinned.add(/b\d+/.exec(lines[at])?.[0]);
        return lines.toSpliced(choose([...lines.keys()]), 0, lines[at]);
      }),
  },
  "rewrite a line": {
    weight: 3,
    run: (world, choose) =>
      editFile(world, choose, (lines, at) => {
        // A planted line keeps its bug.
        const rewritten = lines[at].replace(/, \d+\)/, `, ${world.newNumber()})`);
        return lines.with(at, rewritten === lines[at] ? plainLine(world) : rewritten);
      }),
  },
  "move a line": {
    weight: 2,
    run: (world, choose) =>
      editFile(world, choose, (lines, at) => lines.toSpliced(at, 1).toSpliced(choose([...lines.keys()]), 0, lines[at])),
  },
  "re-indent a line": {
    weight: 2,
    run: (world, choose) =>
      editFile(
        world,
        choose,
        (lines, at) => lines.with(at, lines[at][0] === " " ? lines[at].trim() : `  ${lines[at]}`),
      ),
  },
  "delete a line": {
    weight: 2,
    run: (world, choose) => editFile(world, choose, (lines, at) => lines.toSpliced(at, 1)),
  },
  "repair by hand": {
    weight: 5,
    run(world, choose) {
      const { files } = world.repository;
      // A reading is of single files, so it cannot know that one of them needs another unless a finding has said so.
      const isFair = ({ kind, name }) => kind !== "needs" || world.script.reportedBefore.includes(name);
      const planted = choose(plantedIn(files).filter(isFair));
      return planted !== undefined && write(world, repaired(files, planted));
    },
  },
  "revert a file": {
    weight: 2,
    run(world, choose) {
      const { files, baseFiles } = world.repository;
      const path = choose(changedPaths(baseFiles, files));
      return path !== undefined && write(world, withLines(files, path, linesOf(baseFiles[path])));
    },
  },
  "add a file": {
    weight: 2,
    run(world, choose) {
      const path = freePath(world, choose);
      const lines = [plainLine(world), choose([bugLine, plainLine])(world, choose), TWIN_LINE, plainLine(world)];
      return path !== undefined && write(world, withLines(world.repository.files, path, lines));
    },
  },
  "rename a file": {
    weight: 2,
    run(world, choose) {
      const { files } = world.repository;
      const [from, to] = [choose(editablePaths(world)), freePath(world, choose)];
      return !!from && !!to && write(world, withLines(withLines(files, from, []), to, linesOf(files[from])));
    },
  },
};
