// Finds Go modules, and which of them are built on which.

import type { Project } from "../project.ts";
import type { Package } from "./package.ts";

export function goPackages(project: Project): Package[] {
  const go = project.fromPath("go");
  const tools = [
    { id: "gofmt", program: project.fromPath("gofmt") },
    { id: "go-vet", program: go },
    { id: "go-test", program: go },
  ];
  const modules = project.foldersWith(/^go\.mod$/).map((folder) => {
    const text = project.text(folder, "go.mod");
    return { folder, name: /^module\s+"?([^\s"]+)/m.exec(text)?.[1], words: new Set(text.split(/[\s"]+/)) };
  });
  return modules.map(({ folder, words }) => {
    const used = modules.filter((other) =>
      other.folder && other.folder !== folder && other.name && words.has(other.name)
    );
    return { stack: "go", folder, tools, uses: used.map((other) => other.folder) };
  });
}
