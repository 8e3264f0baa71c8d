// Finds Node packages, and which of them are built on which.

import { isJsonObject, type JsonObject } from "../../jsonc.ts";
import type { ToolCommands } from "../commands/usage.ts";
import type { Project } from "../project.ts";
import { hasInstall, packageManager } from "./node_install.ts";
import { lintEachFileOnce, lintersFor, SOURCE_FILE } from "./node_linters.ts";
import { addTestTools } from "./node_tests.ts";
import type { Package } from "./package.ts";
import { checkTypesOnce, typeCheckerFor } from "./typescript.ts";

export function nodePackages(project: Project, commands: ToolCommands): Package[] {
  const packageFolders = project.foldersWith(/^package\.json$/);
  const found = packageFolders.map((folder) => ({ folder, manifest: project.json(folder, "package.json") }));
  const folderByName = new Map(found.map(({ folder, manifest }) => [manifest.name, folder]));
  const packages = found.map(({ folder, manifest }): Package => {
    const query = { folder, packageFolders, reads: SOURCE_FILE };
    const tools = [...lintersFor(project, commands, query), ...typeCheckerFor(project, commands, query)];
    const uses = dependenciesOf(manifest).flatMap((name) => folderByName.get(name) || []);
    const lacksInstall = dependenciesOf(manifest).length > 0 && !hasInstall(project, folder);
    const installWith = lacksInstall ? `${packageManager(project, folder)} install` : undefined;
    return { stack: "node", folder, tools, uses, installWith };
  });
  addTestTools(project, commands, packages);
  lintEachFileOnce(project, packages);
  checkTypesOnce(project, packages);
  return packages;
}

function dependenciesOf({ dependencies, devDependencies, peerDependencies }: JsonObject): string[] {
  const tables = [dependencies, devDependencies, peerDependencies].filter(isJsonObject);
  return [...new Set(tables.flatMap((table) => Object.keys(table)))];
}
