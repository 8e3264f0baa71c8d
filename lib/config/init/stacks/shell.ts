// Finds shell scripts. Together they count as one package at the root.

import type { ToolCommands } from "../commands/usage.ts";
import type { Project } from "../project.ts";
import type { Package } from "./package.ts";

const NO_EXTENSION = /(^|\/)[^./]+$/;
const SHELL_SHEBANG = /^#!.*\b(ba|da|k)?sh\b/;

export function shellPackages(project: Project, commands: ToolCommands): Package[] {
  // The adapter's globs go by extension, so these have to be named.
  const scripts = project.files.filter((path) =>
    NO_EXTENSION.test(path) && SHELL_SHEBANG.test(project.firstLine(path))
  );
  if (scripts.length === 0 && !project.hasBelow("", /\.(sh|bash)$/)) return [];
  const usage = commands.usage("shellcheck", { folder: "", packageFolders: [""], reads: /\.(sh|bash)$/ });
  const tools = [{ id: "shellcheck", program: project.fromPath("shellcheck"), morePaths: scripts, usage }];
  return [{ stack: "shell", folder: "", tools }];
}
