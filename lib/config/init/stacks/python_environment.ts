// Finds the command that runs a Python tool in the project's own environment.

import { isJsonObject, valueAt } from "../../jsonc.ts";
import { ancestry, type Project } from "../project.ts";

const ENVIRONMENT_BINS = [".venv/bin", "venv/bin"];
/** Without the project's environment, these would not find its dependencies. */
const NEEDS_ENVIRONMENT = ["mypy", "pytest"];

/** Undefined when the tool is not installed. */
export function locate(project: Project, folder: string, name: string): string[] | undefined {
  const isLockedIn = (file: string) =>
    ancestry(folder).some((above) => project.text(above, file).includes(`name = "${name}"`));
  if (isLockedIn("uv.lock") && project.onPath("uv")) {
    return ["uv", "run", "--frozen", ...uvSelection(project, folder, name), name];
  }
  if (isLockedIn("poetry.lock") && project.onPath("poetry")) return ["poetry", "run", name];
  const inEnvironment = project.installed(folder, ENVIRONMENT_BINS, name);
  if (inEnvironment) return [inEnvironment];
  if (NEEDS_ENVIRONMENT.includes(name) && project.installed(folder, ENVIRONMENT_BINS, "python")) return undefined;
  return project.fromPath(name);
}

/** uv installs only the default groups, so a tool in another group, or in an extra, has to be asked for. */
function uvSelection(project: Project, folder: string, name: string): string[] {
  const manifest = project.toml(folder, "pyproject.toml");
  const isTool = new RegExp(`^${name}(?![\\w-])`, "i");
  const holdsTool = (list: unknown) => [list].flat().some((item) => isTool.test(String(item)));
  const listsWithTool = (...path: string[]) => {
    const table = valueAt(manifest, path);
    return Object.entries(isJsonObject(table) ? table : {}).filter(([, list]) => holdsTool(list)).map(([key]) => key);
  };
  const groups = listsWithTool("dependency-groups");
  const defaults = [valueAt(manifest, ["tool", "uv", "default-groups"]) ?? "dev"].flat();
  const isInstalledAnyway = defaults.includes("all") || groups.some((group) => defaults.includes(group)) ||
    holdsTool(valueAt(manifest, ["project", "dependencies"])) ||
    holdsTool(valueAt(manifest, ["tool", "uv", "dev-dependencies"]));
  if (isInstalledAnyway) return [];
  const [group] = groups;
  const [extra] = listsWithTool("project", "optional-dependencies");
  if (group) return [`--group=${group}`];
  return extra ? [`--extra=${extra}`] : [];
}
