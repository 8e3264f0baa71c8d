// Lists the checks that a project runs and that got no gate, so that nobody takes the gates for all of them.

import { runsOtherPackages } from "./commands/project_commands.ts";
import { isNamedAsCheck, type ProjectCommand } from "./commands/task.ts";
import { givesNoVerdict } from "./commands/tool_syntax.ts";
import type { ToolCommand } from "./commands/usage.ts";
import { inFolder, isBelow } from "./project.ts";
import type { Package } from "./stacks/package.ts";

export interface NotGated {
  file: string;
  /** The script, target or hook. */
  name: string;
  command: string;
  reason: string;
}

/** Programs that prepare for a check, or print around it. */
const NO_CHECK =
  /^(\W.*|echo|printf|true|false|exit|set|export|test|fi|done|for|while|read|rm|rimraf|mkdir|cp|mv|cat|ls|find|grep|sed|awk|tee|touch|git|which|command|source|sleep|open|pip3?|lint-staged|pre-commit|lefthook|(uv|poetry|pdm) (pip|sync|install)|go (install|get|build)|cover|coverage|(npm|pnpm|yarn|bun) (install|i|ci))( |$)/;
const BUILT_IN_HOOKS = /^(trailing-whitespace|check-merge-conflict|detect-private-key)$/;

export function notGated(
  packages: readonly Package[],
  { all, toolCalls }: { all: readonly ProjectCommand[]; toolCalls: readonly ToolCommand[] },
): NotGated[] {
  const runsInGate = all.filter((command) => isInTestGate(command, packages));
  const found = all.flatMap((command): NotGated[] => {
    const { task, entry, words } = command;
    const text = words.join(" ");
    const isCheck = task.runner === "hook" || (entry === task.name && isNamedAsCheck(entry));
    if (!isCheck || NO_CHECK.test(text) || BUILT_IN_HOOKS.test(text) || runsOtherPackages(command)) return [];
    const isListedWhole = task.runner === "npm" && entry === "test" &&
      packages.some(({ folder, testThatCannotFail }) => testThatCannotFail && folder === command.folder);
    if (givesNoVerdict(words) || isListedWhole) return [];
    const isForAuthors = task.runner !== "hook" && /watch|fix|update|write/.test(task.name);
    if (isForAuthors || runsInGate.some((other) => other.task === task)) return [];
    const reason = whyNone(command, toolCalls.find((call) => call.words === words), packages);
    return reason ? [{ file: task.file, name: task.name, command: text, reason }] : [];
  });
  const unusable = packages.flatMap(({ folder, whyNoGates: reason }) =>
    reason ? { file: inFolder(folder, "go.mod"), name: folder || ".", command: "go vet, go test", reason } : []
  );
  const alwaysPassing = packages.flatMap(({ folder, testThatCannotFail: command }) =>
    command ? { file: inFolder(folder, "package.json"), name: "test", command, reason: "it cannot fail" } : []
  );
  return [
    ...new Map([...found, ...unusable, ...alwaysPassing].map((check) => [`${check.file} ${check.command}`, check]))
      .values(),
  ];
}

function isInTestGate({ task, entry, folder }: ProjectCommand, packages: readonly Package[]): boolean {
  const hasGate = packages.some((owner) =>
    owner.stack === "node" && owner.folder === folder && owner.tools.some(({ id, program }) => id === "test" && program)
  );
  return hasGate && task.runner === "npm" && entry === "test";
}

/** Undefined when a gate does its work. */
function whyNone(
  { words: [program], folder }: ProjectCommand,
  call: ToolCommand | undefined,
  packages: readonly Package[],
): string | undefined {
  const near = packages.filter((owner) =>
    owner.folder === folder || isBelow(owner.folder, folder) || isBelow(folder, owner.folder)
  ).flatMap(({ tools }) => tools);
  if (!call) {
    const isDenoGate = program === "deno" && near.some(({ id, program }) => program && id.startsWith("deno-"));
    return isDenoGate ? undefined : "no ready-made gate";
  }
  const ids = [call.tool, ...ALSO_DONE_BY[call.tool] ?? []];
  const tools = near.filter(({ id }) => ids.includes(id));
  if (tools.length === 0) return "no package that it would run in";
  const installed = tools.filter(({ program }) => program);
  if (installed.length === 0) return "not installed";
  const isFollowed = installed.some(({ id, usage }) =>
    id !== call.tool || !usage || usage.commands.some(({ words }) => String(words) === String(call.words)) ||
    (call.flags.every((flag) => usage.flags.includes(flag)) &&
      (usage.paths.length === 0 || call.paths.every((path) => usage.paths.includes(path))))
  );
  const picksTests = /test/.test(call.tool) && (call.flags.length > 0 || call.paths.length > 0) &&
    installed.every(({ usage }) => !usage);
  return (isFollowed || call.writes) && !picksTests ? undefined : "the gate runs this tool another way";
}

const ALSO_DONE_BY: Readonly<Record<string, string[]>> = { gofmt: ["gofumpt", "goimports"], "biome-format": ["biome"] };
