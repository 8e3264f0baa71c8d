// What a gate's command line tells about the tool that it starts.

import { basename } from "pathe";
import type { Gate } from "../../config/schema.ts";

/** These read a project's own files, and none of its dependencies. */
const SELF_CONTAINED = ["ruff", "shellcheck"];
const RUNNERS = ["uv", "poetry", "pdm", "pipenv"];
const NOT_PYTHON = /^(git|go|gofmt|cargo|deno|eslint|tsc|biome|vitest|jest)$/;

/** The arguments, with a shell's script split into its words. */
export function wordsOf(argv: readonly string[]): string[] {
  return argv.flatMap((argument) => argument.split(/[\s;&|()'"]+/)).filter(Boolean);
}

function programName({ argv: [program = ""] }: Gate): string {
  return basename(program);
}

/** The name of the gate's tool, if it reads no dependencies. */
export function selfContainedTool(gate: Gate): string | undefined {
  const [, verb, tool] = gate.argv.filter((word) => !word.startsWith("-"));
  const name = RUNNERS.includes(programName(gate)) && verb === "run" ? tool : programName(gate);
  return SELF_CONTAINED.find((known) => known === name);
}

/** False for a self-contained tool that is started directly, since it can run from where it is installed. */
export function needsInstalls(gate: Gate): boolean {
  return !SELF_CONTAINED.includes(programName(gate));
}

export function mayImportPython(gate: Gate): boolean {
  return !selfContainedTool(gate) && !NOT_PYTHON.test(programName(gate));
}
