// Makes each package's gates from the adapters', with the paths and the strictness of the project's own commands.

import { join, relative } from "pathe";
import { matchAny } from "../glob.ts";
import { type GateDraft, templatesFor } from "./adapters.ts";
import { isGlob, type Usage, warningLimit } from "./commands/usage.ts";
import { inFolder, isBelow, type Project } from "./project.ts";
import { gateId, type Package, type Tool } from "./stacks/package.ts";

/** Root files that decide how every package builds. */
const SHARED_FILES =
  /^(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|tsconfig[\w.]*\.json|uv\.lock|go\.work)$/;
/** The words with which an adapter's gate says what to check. */
const TARGETS = ["{files}", ".", "./..."];

interface Place {
  project: Project;
  owner: Package;
  packages: readonly Package[];
}

/** A gate for each tool that is installed. */
export function packageGates(project: Project, packages: readonly Package[]): GateDraft[] {
  const gates = packages.flatMap((owner) => {
    const templates = templatesFor(owner.stack);
    return owner.tools.filter(({ program }) => program).map((tool) => {
      const template = templates.find(({ id }) => id === (tool.template ?? tool.id));
      if (!template) throw new Error(`the ${owner.stack} adapter has no gate ${tool.id}`);
      return gateFor(tool, { ...template, ...tool.settings }, { project, owner, packages });
    });
  });
  return withUsableDependencies(gates);
}

function gateFor(tool: Tool, template: GateDraft, place: Place): GateDraft {
  const { usage } = tool;
  const { folder } = place.owner;
  const args = tool.args ?? template.argv.slice(1);
  const takesFiles = args.includes("{files}");
  const gate: GateDraft = {
    ...template,
    id: gateId(folder, tool.id),
    argv: [...tool.program ?? [], ...usage ? withUsage(args, usage, place) : args],
    when_paths: takesFiles ? filesToCheck(tool, template, place) : pathsThatMatter(template, place),
    depends_on: [...template.depends_on?.map((id) => gateId(folder, id)) ?? [], ...tool.after ?? []],
    cwd: folder || undefined,
  };
  if (usage && Object.keys(usage.env).length > 0) gate.env = { ...template.env, ...usage.env };
  // A run on some files cannot count the warnings in all, so under any limit a new one fails.
  if (usage && warningLimit(usage.flags) !== undefined) gate.fail_level = "warning";
  return gate;
}

function withUsage(args: readonly string[], usage: Usage, { project, owner: { folder } }: Place): string[] {
  const flags = usage.flags.filter((flag) => !(flag.startsWith("--") && args.includes(flag)));
  const target = args.find((word) => TARGETS.includes(word));
  // No shell expands a gate's arguments. Tools for Node read globs by themselves.
  const expand = (path: string) =>
    isGlob(path) && !/^(eslint|oxlint)/.test(usage.start[0] ?? "")
      ? project.files.filter(matchAny([join(folder, path)])).map((file) => relative(`/${folder}`, `/${file}`))
      : path;
  const paths = target === "{files}" ? [] : usage.paths.flatMap(expand);
  if (target === undefined) return [...args, ...flags, ...paths];
  // Go reads a bare name as that of a module, and a folder's as that one package.
  const asTarget = (path: string) => {
    if (target !== "./..." || path.endsWith(".go")) return path;
    const isWholeFolder = usage.commands[0]?.task.runner === "hook" && usage.commands[0].paths.length === 0;
    return (/^\.\.?(\/|$)/.test(path) ? path : `./${path}`) + (isWholeFolder ? "/..." : "");
  };
  return args.flatMap((word) =>
    word === target ? [...flags, ...paths.length > 0 ? paths.map(asTarget) : [word]] : word
  );
}

/** A linter gets those of its package's files that the project gives it. */
function filesToCheck(tool: Tool, template: GateDraft, { project, owner: { folder } }: Place): string[] {
  const globsIn = (path: string) =>
    (template.when_paths ?? ["**"]).map((glob) => inFolder(path, withHooksExtensions(glob, path, tool.usage)));
  const everything = [...globsIn(folder), ...tool.morePaths ?? []];
  const named = (tool.usage?.paths ?? []).flatMap((given) => {
    const path = join(folder, given.replace(/\.{3}$/, "")).replace(/^\.\/?$|\/$/, "");
    if (isGlob(path) || project.has("", path)) return path;
    const scripts = tool.morePaths?.filter((script) => isBelow(script, path)) ?? [];
    return [...globsIn(path), ...scripts];
  });
  const present = named.filter((glob) => project.files.some(matchAny([glob])));
  return present.length > 0 ? [...new Set(present)] : everything;
}

/** A hook's pattern may pick fewer kinds of file in `folder` than the glob's `.{a,b}` does. */
function withHooksExtensions(glob: string, folder: string, usage: Usage | undefined): string {
  return glob.replace(/\.\{(.*)\}$/, (all, list: string) => {
    const isPicked = (path: string) =>
      usage?.commands.some(({ task: { filter } }) => !filter || (filter.includes(path) && !filter.excludes(path)));
    const picked = list.split(",").filter((extension) => isPicked(inFolder(folder, `new.${extension}`)));
    if (picked.length === 0) return all;
    return picked.length === 1 ? `.${picked[0]}` : `.{${picked}}`;
  });
}

/** A whole-package check also answers for the packages that it is built on. */
function pathsThatMatter(template: GateDraft, { project, owner, packages }: Place): string[] | undefined {
  if (!owner.folder) return template.when_paths;
  // The loop also visits what it adds, so the set ends up with indirect dependencies too.
  const folders = new Set([owner.folder]);
  for (const folder of folders) {
    for (const { uses = [] } of packages.filter((other) => other.folder === folder || isBelow(other.folder, folder))) {
      for (const used of uses) folders.add(used);
    }
  }
  return [
    ...[...folders].flatMap((folder) => (template.when_paths ?? ["**"]).map((glob) => `${folder}/${glob}`)),
    ...project.files.filter((path) => SHARED_FILES.test(path)),
  ];
}

/** Without those on gates that were not written, and those that would close a cycle, as packages may. */
function withUsableDependencies(gates: readonly GateDraft[]): GateDraft[] {
  const accepted = new Map(gates.map(({ id }): [string, Set<string>] => [id, new Set()]));
  const leadsTo = (start: string, goal: string) => {
    const reached = new Set([start]);
    for (const id of reached) accepted.get(id)?.forEach((next) => reached.add(next));
    return reached.has(goal);
  };
  return gates.map((gate) => {
    const own = accepted.get(gate.id) ?? new Set();
    for (const id of gate.depends_on ?? []) {
      if (accepted.has(id) && !leadsTo(id, gate.id)) own.add(id);
    }
    return { ...gate, depends_on: own.size > 0 ? [...own] : undefined };
  });
}
