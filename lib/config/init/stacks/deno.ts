// Finds Deno packages.

import { isJsonObject, type JsonObject, valueAt } from "../../jsonc.ts";
import { ancestry, type Project } from "../project.ts";
import type { Package, Tool } from "./package.ts";
import { reportingFor } from "./test_script.ts";

export function denoPackages(project: Project): Package[] {
  // A workspace's root checks its members.
  const isMember = (folder: string) => ancestry(folder).slice(1).some((above) => configIn(project, above).workspace);
  return project.foldersWith(/^deno\.jsonc?$/)
    .filter((folder) => !isMember(folder))
    .map((folder) => ({ stack: "deno", folder, tools: toolsFor(project, folder) }));
}

function configIn(project: Project, folder: string): JsonObject {
  return { ...project.json(folder, "deno.jsonc"), ...project.json(folder, "deno.json") };
}

function toolsFor(project: Project, folder: string): Tool[] {
  const program = project.fromPath("deno");
  const { tasks } = configIn(project, folder);
  const viaTask = (name: string) => isJsonObject(tasks) && name in tasks ? ["task", name] : undefined;
  const tools: Tool[] = [
    { id: "deno-fmt", program },
    { id: "deno-lint", program },
    { id: "deno-check", program, args: viaTask("check") },
  ];
  if (isJsonObject(tasks) && "test" in tasks) {
    const reporting = reportingFor(String(valueAt(tasks, ["test", "command"]) ?? tasks.test));
    const args = ["task", "test", ...reporting?.args ?? []];
    tools.push({ id: "deno-test", program, args, settings: reporting?.settings ?? { parser: undefined } });
  } else if (project.hasBelow(folder, /(^|[/._])test\.[cm]?[jt]sx?$/)) {
    tools.push({ id: "deno-test", program });
  }
  return tools;
}
