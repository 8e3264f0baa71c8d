// Reads the scripts of each package.json as tasks.

import { isJsonObject } from "../../jsonc.ts";
import { inFolder, type Project } from "../project.ts";
import type { Task } from "./task.ts";

export function scriptsIn(project: Project, folder: string): Map<string, string> {
  const { scripts } = project.json(folder, "package.json");
  const entries = Object.entries(isJsonObject(scripts) ? scripts : {});
  return new Map(entries.flatMap(([name, text]) => typeof text === "string" ? [[name, text]] : []));
}

export function scriptTasks(project: Project): Task[] {
  return project.foldersWith(/^package\.json$/).flatMap((folder) =>
    [...scriptsIn(project, folder)].map(([name, text]): Task => {
      const file = inFolder(folder, "package.json");
      return { runner: "npm", file, name, folder, lines: [text], needs: [`pre${name}`, `post${name}`] };
    })
  );
}
