// Reads the hooks of .pre-commit-config.yaml as tasks.

import * as v from "valibot";
import { reasonOf } from "../../../failure.ts";
import { posixWord } from "../../../wording.ts";
import { compilePythonRegex } from "../../python_regex.ts";
import type { Project } from "../project.ts";
import type { FileFilter, Task } from "./task.ts";

const FILE = ".pre-commit-config.yaml";

const Patterns = { files: v.optional(v.string()), exclude: v.optional(v.string()) };
const Hook = v.object({
  id: v.string(),
  entry: v.optional(v.string()),
  args: v.optional(v.array(v.pipe(v.union([v.string(), v.number()]), v.transform(String)))),
  stages: v.optional(v.array(v.string())),
  ...Patterns,
});
const Config = v.object({ repos: v.array(v.object({ hooks: v.optional(v.array(Hook), []) })), ...Patterns });

/** What the published hooks run, where that is not their id. */
const ENTRIES: ReadonlyMap<string, string> = new Map(Object.entries({
  "ruff": "ruff check",
  "ruff-check": "ruff check",
  "ruff-format": "ruff format",
  "black-jupyter": "black",
  "biome-check": "biome check",
  "biome-ci": "biome ci",
  "biome-format": "biome format",
  "biome-lint": "biome lint",
  "golangci-lint": "golangci-lint run",
  "golangci-lint-full": "golangci-lint run",
  "go-fmt": "gofmt",
  "go-fumpt": "gofumpt",
  "go-imports": "goimports",
  "go-vet": "go vet",
  "go-unit-tests": "go test",
  "fmt": "cargo fmt",
  "clippy": "cargo clippy",
}));

/** The arguments that a published hook has unless the project gives its own. */
const DEFAULT_ARGUMENTS: ReadonlyMap<string, string[]> = new Map(Object.entries({
  mypy: ["--ignore-missing-imports", "--scripts-are-modules"],
  clippy: ["--", "-D", "warnings"],
}));

export function preCommitTasks(project: Project): Task[] {
  const config = project.yaml(FILE, Config);
  if (!config) return [];
  const hooks = config.repos.flatMap((repo) => repo.hooks)
    .filter(({ stages }) => stages?.some((stage) => /^(pre-)?(commit|push)$/.test(stage)) ?? true);
  return hooks.flatMap((hook): Task[] => {
    const { id, entry, args = entry ? [] : DEFAULT_ARGUMENTS.get(id) ?? [] } = hook;
    const line = [entry?.replace(/\s+/g, " ") ?? ENTRIES.get(id) ?? posixWord(id), ...args.map(posixWord)].join(" ");
    try {
      const filter = filterOf([config, hook]);
      return [{ runner: "hook", file: FILE, name: id, folder: "", lines: [line], needs: [], filter }];
    } catch (error) {
      project.noteUnparsed(FILE, `a pattern of ${id} does not compile: ${reasonOf(error).split(": ").at(-1)}`);
      return [];
    }
  });
}

function filterOf(levels: readonly { files?: string; exclude?: string }[]): FileFilter {
  // pre-commit searches the whole path, where a compiled pattern matches only from its start.
  const compile = (pattern: string | undefined) => {
    const compiled = pattern ? compilePythonRegex(pattern.trim()) : undefined;
    return compiled ? new RegExp(compiled.source, compiled.flags.replace("y", "")) : [];
  };
  const included = levels.flatMap(({ files }) => compile(files));
  const excluded = levels.flatMap(({ exclude }) => compile(exclude));
  return {
    includes: (path) => included.every((pattern) => pattern.test(path)),
    excludes: (path) => excluded.some((pattern) => pattern.test(path)),
  };
}
