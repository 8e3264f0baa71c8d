// Finds Rust crates and workspaces.

import { runsAllTests, type ToolCommands } from "../commands/usage.ts";
import { ancestry, type Project } from "../project.ts";
import type { Package } from "./package.ts";

export function rustPackages(project: Project, commands: ToolCommands): Package[] {
  const cargo = project.fromPath("cargo");
  // A workspace's root checks its members.
  const isWorkspace = (folder: string) => /^\[workspace\]/m.test(project.text(folder, "Cargo.toml"));
  const packageFolders = project.foldersWith(/^Cargo\.toml$/)
    .filter((folder) => !ancestry(folder).slice(1).some(isWorkspace));
  return packageFolders.map((folder) => {
    const query = { folder, packageFolders };
    const tools = [
      { id: "cargo-fmt", program: project.onPath("cargo-fmt") ? cargo : undefined },
      {
        id: "clippy",
        program: project.onPath("cargo-clippy") ? cargo : undefined,
        usage: commands.usage("clippy", query),
      },
      { id: "cargo-test", program: cargo, usage: commands.usage("cargo-test", { ...query, accepts: runsAllTests }) },
    ];
    return { stack: "rust", folder, tools };
  });
}
