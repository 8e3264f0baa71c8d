// Chooses the arguments for tsc, and which packages need a gate for it.

import { dirname, join } from "pathe";
import { matchAny } from "../../glob.ts";
import { isJsonObject, type JsonObject } from "../../jsonc.ts";
import { isNamedAsCheck } from "../commands/task.ts";
import type { ToolCommand, ToolCommands, UsageQuery } from "../commands/usage.ts";
import { isBelow, type Project } from "../project.ts";
import { type PackageTool, removeTool, toolsInside } from "./nesting.ts";
import { localProgram } from "./node_install.ts";
import { SOURCE_FILE } from "./node_linters.ts";
import { gateId, type Package, type Tool } from "./package.ts";

const TYPESCRIPT_FILE = /\.([cm]?ts|tsx|vue)$/;
/** Configs may extend each other in a cycle. */
const MOST_PARENTS = 8;

/** A command that builds may leave out the tests, so it says nothing about what is checked. */
function checksTypes({ words, task }: Pick<ToolCommand, "words" | "task">): boolean {
  return words.includes("--noEmit") || (isNamedAsCheck(task.name) && !/build|gen|emit/i.test(task.name));
}

export function typeCheckerFor(project: Project, commands: ToolCommands, query: UsageQuery): Tool[] {
  const { folder } = query;
  const usage = commands.usage("tsc", { ...query, accepts: checksTypes });
  const config = configOf(folder, usage?.flags);
  if (!project.has("", config) && !usage?.paths.length) return [];
  const program = localProgram(project, folder, usage?.start[0] ?? "tsc");
  if (!project.json("", config).references) {
    // With no source, tsc stops with an error. Such a package only shares its config.
    if (!project.hasBelow(folder, SOURCE_FILE)) return [];
    const flags = usage?.flags.filter((flag) => !/^(-b|--build|--force|-f)$/.test(flag)) ?? [];
    const paths = usage?.paths.filter((path) => SOURCE_FILE.test(path)) ?? [];
    return [{ id: "tsc", program, usage: usage && { ...usage, flags, paths } }];
  }
  // Plain tsc might check nothing here, and pass. A build writes its output, so it is allowed to only where none of
  // that can land among the sources.
  const isSafe = withReferences(project, config).every((path) => {
    const { files, include } = project.json("", path);
    const options = inherited(
      project,
      path,
      ({ compilerOptions: options }) => isJsonObject(options) && (options.outDir || options.noEmit),
    );
    return (String(files) === "" && !include) || options;
  });
  const named = config === join(folder, "tsconfig.json") ? [] : [config.slice(folder ? folder.length + 1 : 0)];
  const args = ["--build", ...named, ...isSafe ? [] : ["--noEmit"], "--pretty", "false"];
  // A build may stop at an old error, and never reach a new one.
  const settings = { filter_mode: undefined };
  return [{ id: "tsc", program, args, settings, usage: usage && { ...usage, flags: [], paths: [] } }];
}

/** Drops a gate whose files another checks, and has the others wait for those whose errors they would repeat. */
export function checkTypesOnce(project: Project, packages: readonly Package[]): void {
  const filesOf = ({ owner, tool }: PackageTool) => {
    const config = tool.args?.[1]?.endsWith(".json")
      ? join(owner.folder, tool.args[1])
      : configOf(owner.folder, tool.usage?.flags);
    return new Set(withReferences(project, config).flatMap((path) => includedBy(project, path)));
  };
  for (const owner of packages) {
    const tool = owner.tools.find(({ id, program }) => id === "tsc" && program);
    if (!tool) continue;
    tool.after = owner.uses?.map((folder) => gateId(folder, "tsc")) ?? [];
    const inner = toolsInside(owner, "tsc", packages).map((nested) => ({ ...nested, files: filesOf(nested) }));
    if (inner.length === 0) continue;
    const files = filesOf({ owner, tool });
    const isMeantToRun = tool.usage !== undefined || tool.args?.includes("--build");
    // Otherwise the outer config is only there to be extended, and would check the packages with the wrong options.
    if (!isMeantToRun && [...files].every((path) => inner.some((nested) => isBelow(path, nested.owner.folder)))) {
      removeTool({ owner, tool });
      continue;
    }
    for (const nested of inner) {
      const isCovered = nested.files.size > 0 && nested.files.isSubsetOf(files);
      if (isMeantToRun && isCovered && (!nested.tool.usage || tool.args?.includes("--build"))) removeTool(nested);
      else if (!nested.files.isDisjointFrom(files)) tool.after.push(gateId(nested.owner.folder, "tsc"));
    }
  }
}

/** Root-relative. */
function configOf(folder: string, flags: readonly string[] = []): string {
  const [, named = "."] = /(?:^|\n)(?:-p|--project|-b|--build)[\n=]([^-\n].*)/.exec(flags.join("\n")) ?? [];
  return asConfigFile(join(folder, named));
}

function asConfigFile(path: string): string {
  return path.endsWith(".json") ? path : join(path, "tsconfig.json");
}

function withReferences(project: Project, config: string): string[] {
  const configs = new Set([config]);
  // The loop also visits what it adds, so it follows references to their end.
  for (const path of configs) {
    for (const reference of [project.json("", path).references].flat().filter(isJsonObject)) {
      configs.add(asConfigFile(join(dirname(path), String(reference.path))));
    }
  }
  return [...configs];
}

/** The TypeScript files that a config names, without those that they import. */
function includedBy(project: Project, config: string): string[] {
  const globsOf = (key: string) => {
    const list = inherited(
      project,
      config,
      (values, path) => Array.isArray(values[key]) && values[key].map((glob) => join(dirname(path), String(glob))),
    );
    return list ? list.flatMap((glob) => [glob, join(glob, "**")]) : undefined;
  };
  const named = globsOf("files");
  const isNamed = matchAny(named ?? []);
  const isIncluded = matchAny(globsOf("include") ?? (named ? [] : [join(dirname(config), "**")]));
  const isExcluded = matchAny(globsOf("exclude") ?? []);
  return project.ownFiles.filter((path) =>
    TYPESCRIPT_FILE.test(path) && (isNamed(path) || (isIncluded(path) && !isExcluded(path)))
  );
}

/** The first value that `pick` finds in a config, or in those that it extends. */
function inherited<T>(
  project: Project,
  path: string,
  pick: (values: JsonObject, path: string) => T,
  depth = 0,
): T | undefined {
  const values = project.json("", path);
  const own = pick(values, path);
  if (own || depth >= MOST_PARENTS) return own;
  return [values.extends].flat().filter((parent) => typeof parent === "string").reverse()
    .map((parent) => inherited(project, join(dirname(path), parent).replace(/(\.json)?$/, ".json"), pick, depth + 1))
    .find(Boolean);
}
