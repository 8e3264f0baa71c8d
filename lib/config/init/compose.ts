// Puts a config together from the generic adapter and the gates of the project's stacks.

import { matchAny } from "../glob.ts";
import {
  type GateDraft,
  readDraft,
  type SliceDraft,
  STACK_ADAPTERS,
  type StackName,
  WHOLE_ADAPTERS,
} from "./adapters.ts";
import type { Project } from "./project.ts";
import { renderConfig } from "./render.ts";
import type { Package, Tool } from "./stacks/package.ts";
import { detectPackages } from "./stacks/detect.ts";

/** Root files that decide how every package builds. */
const SHARED_FILES =
  /^(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|tsconfig[\w.]*\.json|uv\.lock|go\.work)$/;

export interface Detected {
  text: string;
  stacks: string[];
  /** Gates that would suit, but whose tool is not installed. */
  missing: string[];
}

/** The generic config, plus a gate for each tool that the project uses and has. */
export function detectConfig(project: Project): Detected {
  const packages = detectPackages(project);
  const generic = readDraft(WHOLE_ADAPTERS.generic);
  const gates = [...generic.gates, ...packages.flatMap((owner) => packageGates(owner, { packages, project }))];
  const slices = usableSlices([...packageSlices(packages), ...presentSlices(project, generic.slices ?? [])]);
  const stacks: string[] = [...new Set(packages.map(({ stack }) => stack))];
  if (packages.filter(({ folder }) => folder).length > 1) stacks.push("monorepo");
  const missing = packages.flatMap((owner) =>
    owner.tools.filter((tool) => !tool.program).map((tool) => gateId(owner, tool))
  );
  return { text: renderConfig({ ...generic, slices, gates }), stacks, missing };
}

/** The generic config plus all of one stack's gates, installed or not. */
export function stackConfig(name: StackName): string {
  const generic = readDraft(WHOLE_ADAPTERS.generic);
  const stack = readDraft(STACK_ADAPTERS[name]);
  return renderConfig({ ...generic, ...stack, gates: [...generic.gates, ...stack.gates] });
}

interface Surroundings {
  packages: readonly Package[];
  project: Project;
}

function gateId({ folder }: Package, tool: Tool): string {
  return folder ? `${folder}:${tool.id}` : tool.id;
}

/** A gate for each of the package's tools that is installed. */
function packageGates(owner: Package, surroundings: Surroundings): GateDraft[] {
  const templates = readDraft(STACK_ADAPTERS[owner.stack]).gates;
  const gates: GateDraft[] = [];
  for (const tool of owner.tools) {
    if (!tool.program) continue;
    const template = templates.find(({ id }) => id === tool.id);
    if (!template) throw new Error(`the ${owner.stack} adapter has no gate ${tool.id}`);
    const gate: GateDraft = {
      ...template,
      ...tool.settings,
      id: gateId(owner, tool),
      argv: [...tool.program, ...(tool.args ?? template.argv.slice(1))],
      when_paths: template.when_paths?.concat(tool.morePaths ?? []),
    };
    if (owner.folder) {
      gate.cwd = owner.folder;
      gate.when_paths = pathsFor(template, owner, surroundings);
    }
    gates.push(gate);
  }
  return gates;
}

/** A linter gets its package's files. A whole-package check also answers for the packages that it is built on. */
function pathsFor(template: GateDraft, owner: Package, { packages, project }: Surroundings): string[] {
  const globs = template.when_paths ?? ["**"];
  if (template.argv.includes("{files}")) return globs.map((glob) => `${owner.folder}/${glob}`);
  // The loop also visits what it adds, so the set ends up with indirect dependencies too.
  const folders = new Set([owner.folder]);
  for (const folder of folders) {
    for (const { uses = [] } of packages.filter((other) => other.folder === folder)) {
      for (const used of uses) folders.add(used);
    }
  }
  return [
    ...[...folders].flatMap((folder) => globs.map((glob) => `${folder}/${glob}`)),
    ...project.files.filter((path) => SHARED_FILES.test(path)),
  ];
}

/** The deepest comes first, since a file belongs to the first slice that matches. */
function packageSlices(packages: readonly Package[]): SliceDraft[] {
  const depthOf = ({ folder }: Package) => folder.split("/").length;
  return packages.filter(({ folder }) => folder)
    .sort((a, b) => depthOf(b) - depthOf(a))
    .map(({ folder, uses }) => ({ id: folder, paths: [`${folder}/**`], depends_on: uses?.length ? uses : undefined }));
}

/** The slices, each with only the globs that match one of the project's files. */
function presentSlices(project: Project, slices: readonly SliceDraft[]): SliceDraft[] {
  const matchesAFile = (glob: string) => project.files.some(matchAny([glob]));
  return slices.map((slice) => ({ ...slice, paths: slice.paths.filter(matchesAFile) }));
}

/** Leaves out a slice that has no paths, or whose id an earlier one has. */
function usableSlices(slices: readonly SliceDraft[]): SliceDraft[] {
  return slices.filter((slice, at) => slice.paths.length > 0 && slices.findIndex(({ id }) => id === slice.id) === at);
}
