// The lines that histories are made of, and the oracle that says where a planted bug is. It uses nothing of the product.
// Everywhere in this folder, `files` is an object that maps each path to its text, and is never changed.
//
//   crash(b7, 1);     is a bug, and is reported on its own line
//   misuse(b7, 1);    is a bug, and is reported on the first line of LIBRARY
//   needs(b7, 1);     is a bug, unless some file has the line provides(b7);
//   broken(b7, 1);    fails the gate
//   obscure(b7, 1);   leaves a criterion of the charter unmet

export const LIBRARY = "src/library.js";
export const TWIN_LINE = "return done();";

const PLANTED = /^\s*(crash|misuse|needs|broken|obscure)\((b\d+),/;
const FOR_REVIEWERS = ["crash", "misuse", "needs"];

export function linesOf(text) {
  return text ? text.slice(0, -1).split("\n") : [];
}

/** With no lines, the file is deleted. */
export function withLines(files, path, lines) {
  const { [path]: _, ...others } = files;
  return lines.length > 0 ? { ...others, [path]: `${lines.join("\n")}\n` } : others;
}

export function changedPaths(before, after) {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .filter((path) => before[path] !== after[path]).sort();
}

export function provisionFor(name) {
  return `provides(${name});`;
}

const plantedByFiles = new WeakMap();

/** Each is `{ kind, name, file, line, text }`, with lines counted from 1. Twins share a name. */
export function plantedIn(files) {
  if (plantedByFiles.has(files)) return plantedByFiles.get(files);
  const planted = [];
  for (const file of Object.keys(files).sort()) {
    for (const [position, text] of linesOf(files[file]).entries()) {
      const [, kind, name] = PLANTED.exec(text) ?? [];
      if (!kind) continue;
      if (kind === "needs" && Object.values(files).some((other) => other.includes(provisionFor(name)))) continue;
      planted.push({ kind, name, file, line: position + 1, text });
    }
  }
  plantedByFiles.set(files, planted);
  return planted;
}

/** The planted lines that a reviewer reports. */
export function bugsIn(files) {
  return plantedIn(files).filter(({ kind }) => FOR_REVIEWERS.includes(kind));
}

export function hasPlanted(files, kind) {
  return plantedIn(files).some((planted) => planted.kind === kind);
}

export function addedBugs(base, files) {
  const inBase = new Set(bugsIn(base).map(({ name }) => name));
  return bugsIn(files).filter(({ name }) => !inBase.has(name));
}

export function reportedAt({ kind, file, line }) {
  return kind === "misuse" ? { file: LIBRARY, line: 1 } : { file, line };
}

export function problemOf({ name }) {
  return `The bug ${name} is here`;
}

export function bugNamedBy({ problem }) {
  return /^The bug (b\d+) /.exec(problem)?.[1];
}

export function pointsAt(finding, bug) {
  const { file, line } = reportedAt(bug);
  return bugNamedBy(finding) === bug.name && finding.location.file === file && finding.location.line === line;
}

/** Takes one planted line's fault away. A bug of the kind `needs` is repaired in another file. */
export function repaired(files, { kind, name, file, line }) {
  if (kind === "needs") {
    const other = Object.keys(files).sort().find((path) => path !== file && path !== LIBRARY) ?? "src/provided.js";
    return withLines(files, other, [...linesOf(files[other]), provisionFor(name)]);
  }
  const lines = linesOf(files[file]);
  const isDeleted = Number(name.slice(1)) % 3 === 0;
  return withLines(files, file, isDeleted ? lines.toSpliced(line - 1, 1) : lines.with(line - 1, `safe(${name});`));
}

export function withAllRepaired(files, isChosen) {
  const planted = plantedIn(files).find(isChosen);
  return planted ? withAllRepaired(repaired(files, planted), isChosen) : files;
}
