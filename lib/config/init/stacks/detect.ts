// The list of stacks that `init` detects, in the order in which their gates are written.

import type { ToolCommands } from "../commands/usage.ts";
import type { Project } from "../project.ts";
import { denoPackages } from "./deno.ts";
import { goPackages } from "./go.ts";
import { nodePackages } from "./node.ts";
import type { Package } from "./package.ts";
import { pythonPackages } from "./python.ts";
import { rustPackages } from "./rust.ts";
import { shellPackages } from "./shell.ts";

const DETECTORS = [denoPackages, nodePackages, pythonPackages, goPackages, rustPackages, shellPackages];

export function detectPackages(project: Project, commands: ToolCommands): Package[] {
  return DETECTORS.flatMap((detect) => detect(project, commands));
}
