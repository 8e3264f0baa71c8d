// Chooses the arguments for tsc in a project with references.

import { dirname, join } from "pathe";
import { isJsonObject } from "../../jsonc.ts";
import type { Project } from "../project.ts";

/**
 * The arguments for a `tsconfig.json` with references, where plain tsc might check nothing and pass. A build writes
 * its output, so it is allowed to only where none of that can land among the sources.
 */
export function buildArguments(project: Project, folder: string): string[] | undefined {
  if (!project.json(folder, "tsconfig.json").references) return undefined;
  const configs = new Set([join(folder, "tsconfig.json")]);
  // The loop also visits what it adds, so it follows references to their end.
  for (const path of configs) {
    for (const reference of [project.json("", path).references].flat().filter(isJsonObject)) {
      const target = join(dirname(path), String(reference.path));
      configs.add(target.endsWith(".json") ? target : join(target, "tsconfig.json"));
    }
  }
  const isSafe = [...configs].every((path) => {
    const { files, include } = project.json("", path);
    const hasNoSources = String(files) === "" && !include;
    return hasNoSources || keepsOutputApart(project, path);
  });
  return isSafe ? ["--build", "--pretty", "false"] : ["--build", "--noEmit", "--pretty", "false"];
}

function keepsOutputApart(project: Project, path: string, depth = 0): boolean {
  const { compilerOptions: options, extends: parents } = project.json("", path);
  if (isJsonObject(options) && (options.outDir || options.noEmit)) return true;
  // Configs may extend each other in a cycle.
  if (depth >= 8) return false;
  return [parents].flat().some((parent) =>
    typeof parent === "string" &&
    keepsOutputApart(project, join(dirname(path), parent).replace(/(\.json)?$/, ".json"), depth + 1)
  );
}
