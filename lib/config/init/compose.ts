// Puts a config together from the generic adapter and the gates of the project's stacks.

import { matchAny } from "../glob.ts";
import { readDraft, type SliceDraft, STACK_ADAPTERS, type StackName, WHOLE_ADAPTERS } from "./adapters.ts";
import { projectCommands } from "./commands/project_commands.ts";
import { sourceOf } from "./commands/task.ts";
import { ToolCommands } from "./commands/usage.ts";
import { type NotGated, notGated } from "./not_gated.ts";
import { packageGates } from "./package_gates.ts";
import type { Project } from "./project.ts";
import { renderConfig } from "./render.ts";
import { gateId, type Package } from "./stacks/package.ts";
import { detectPackages } from "./stacks/detect.ts";

export interface Detection {
  /** The gates that run a command, each with the script, target or hook that it is modelled on. */
  gates: { id: string; follows: string | null }[];
  /** Gates that would suit, but whose tool is not installed. */
  missing: string[];
  /** Gates that were written for a package whose dependencies are not installed, and the command that installs them. */
  awaitInstall: { id: string; command: string }[];
  notGated: NotGated[];
  unparsed: { file: string; problem: string }[];
}

/** The generic config, plus a gate for each tool that the project uses and has. It runs none of the project's code. */
export function detectConfig(project: Project): { text: string; stacks: string[]; detection: Detection } {
  const all = projectCommands(project);
  const commands = new ToolCommands(project, all);
  const packages = detectPackages(project, commands);
  const generic = readDraft(WHOLE_ADAPTERS.generic);
  const gates = [...generic.gates, ...packageGates(project, packages)];
  const slices = usableSlices([...packageSlices(packages), ...presentSlices(project, generic.slices ?? [])]);
  const stacks: string[] = [...new Set(packages.map(({ stack }) => stack))];
  if (packages.filter(({ folder }) => folder).length > 1) stacks.push("monorepo");
  const tools = packages.flatMap(({ folder, tools }) =>
    tools.map((tool) => ({ ...tool, id: gateId(folder, tool.id) }))
  );
  const detection = {
    gates: tools.filter(({ program }) => program).map(({ id, usage }) => {
      const followed = usage?.commands[0];
      return { id, follows: followed ? sourceOf(followed) : null };
    }),
    missing: tools.filter(({ program }) => !program).map(({ id }) => id),
    awaitInstall: packages.flatMap(({ folder, tools, installWith: command }) =>
      command ? tools.filter(({ program }) => program).map(({ id }) => ({ id: gateId(folder, id), command })) : []
    ),
    notGated: notGated(packages, { all, toolCalls: commands.all }),
    unparsed: [...project.unparsed].map(([file, problem]) => ({ file, problem })),
  };
  return { text: renderConfig({ ...generic, slices, gates }), stacks, detection };
}

/** The generic config plus all of one stack's gates, installed or not. */
export function stackConfig(name: StackName): string {
  const generic = readDraft(WHOLE_ADAPTERS.generic);
  const stack = readDraft(STACK_ADAPTERS[name]);
  return renderConfig({ ...generic, ...stack, gates: [...generic.gates, ...stack.gates] });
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
