// Finds Rust crates and workspaces.

import { ancestry, type Project } from "../project.ts";
import type { Package } from "./package.ts";

export function rustPackages(project: Project): Package[] {
  const cargo = project.fromPath("cargo");
  const tools = [
    { id: "cargo-fmt", program: project.onPath("cargo-fmt") ? cargo : undefined },
    { id: "clippy", program: project.onPath("cargo-clippy") ? cargo : undefined },
    { id: "cargo-test", program: cargo },
  ];
  // A workspace's root checks its members.
  const isWorkspace = (folder: string) => /^\[workspace\]/m.test(project.text(folder, "Cargo.toml"));
  return project.foldersWith(/^Cargo\.toml$/)
    .filter((folder) => !ancestry(folder).slice(1).some(isWorkspace))
    .map((folder) => ({ stack: "rust", folder, tools }));
}
