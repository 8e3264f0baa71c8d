// Keeps a check from running twice where one package lies inside another.

import { join } from "pathe";
import { matchAny } from "../../glob.ts";
import { isGlob } from "../commands/usage.ts";
import { ancestry, isBelow, type Project } from "../project.ts";
import { gateId, type Package, type Tool } from "./package.ts";

export interface PackageTool {
  owner: Package;
  tool: Tool;
}

/** The installed tools of this id in the packages inside `outer`. */
export function toolsInside(outer: Package, id: string, packages: readonly Package[]): PackageTool[] {
  return packages.filter(({ folder }) => isBelow(folder, outer.folder))
    .flatMap((owner) => owner.tools.filter((tool) => tool.id === id && tool.program).map((tool) => ({ owner, tool })));
}

/** True when the paths that the tool is given hold all of a folder's files that match `reads`. */
export function reaches(project: Project, { owner, tool }: PackageTool, inner: { folder: string; reads: RegExp }) {
  const paths = tool.usage?.paths.map((path) => join(owner.folder, path).replace(/^\.$|\/$/, "")) ?? [];
  if (paths.length === 0) return true;
  const matchesGlob = matchAny(paths.filter(isGlob));
  return project.ownFiles.filter((path) => isBelow(path, inner.folder) && inner.reads.test(path))
    .every((path) => matchesGlob(path) || ancestry(path).some((above) => paths.includes(above)));
}

export function removeTool({ owner, tool }: PackageTool): void {
  owner.tools = owner.tools.filter((other) => other !== tool);
}

/**
 * For tools that find each file's nearest config by themselves. The outer package's gate serves for the inner ones,
 * unless the project runs the tool there with flags of its own.
 */
export function keepOutermost(project: Project, packages: readonly Package[], { ids, reads }: NestedTools): void {
  for (const owner of packages) {
    for (const tool of owner.tools.filter(({ id, program }) => program && ids.includes(id))) {
      for (const inner of toolsInside(owner, tool.id, packages)) {
        const hasOwnFlags = inner.tool.usage?.flags.some((flag) => !tool.usage?.flags.includes(flag));
        if (!reaches(project, { owner, tool }, { folder: inner.owner.folder, reads })) continue;
        const isSameCheck = !hasOwnFlags && (!inner.tool.usage || inner.tool.args?.[0] === tool.args?.[0]);
        if (isSameCheck) removeTool(inner);
        else tool.after = [...tool.after ?? [], gateId(inner.owner.folder, tool.id)];
      }
    }
  }
}

interface NestedTools {
  ids: readonly string[];
  /** Matches the files that they read. */
  reads: RegExp;
}

/** True when a package has matching files outside the folders of `inner`. */
export function hasOwn(project: Project, outer: Package, { inner, files }: { inner: PackageTool[]; files: RegExp }) {
  return project.ownFiles.some((path) =>
    files.test(path) && isBelow(path, outer.folder) && !inner.some(({ owner }) => isBelow(path, owner.folder))
  );
}
