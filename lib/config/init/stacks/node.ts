// Finds Node packages, their package manager, and which of them are built on which.

import { isJsonObject, type JsonObject, valueAt } from "../../jsonc.ts";
import { ancestry, type Project } from "../project.ts";
import type { Package, Tool } from "./package.ts";
import { reportingFor } from "./test_script.ts";
import { buildArguments } from "./typescript.ts";

const PACKAGE_MANAGERS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
/** Matches a script that only runs the scripts of other packages, which get gates of their own. */
const RUNS_OTHER_PACKAGES = /--workspaces|\s-ws\b|--recursive|pnpm -r|\b(turbo|lerna|nx)\b/;

export function nodePackages(project: Project): Package[] {
  const found = project.foldersWith(/^package\.json$/)
    .map((folder) => ({ folder, manifest: project.json(folder, "package.json") }));
  const folderByName = new Map(found.map(({ folder, manifest }) => [manifest.name, folder]));
  const eslintFolders = project.foldersWith(/^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/);
  const biomeFolders = project.foldersWith(/^biome\.jsonc?$/);
  return found.map(({ folder, manifest }) => {
    const tools: Tool[] = [];
    if (eslintFolders.includes(folder) || manifest.eslintConfig) {
      tools.push({ id: "eslint", program: localProgram(project, folder, "eslint") });
    }
    if (biomeFolders.includes(folder)) tools.push({ id: "biome", program: localProgram(project, folder, "biome") });
    if (project.has(folder, "tsconfig.json")) {
      const args = buildArguments(project, folder);
      // A build may stop at an old error, and never reach a new one.
      const settings = args ? { filter_mode: undefined } : {};
      tools.push({ id: "tsc", program: localProgram(project, folder, "tsc"), args, settings });
    }
    const testScript = String(valueAt(manifest, ["scripts", "test"]) ?? "");
    const onlyDelegates = found.length > 1 && RUNS_OTHER_PACKAGES.test(testScript);
    if (testScript && !testScript.includes("no test specified") && !onlyDelegates) {
      tools.push(testTool(project, folder, manifest));
    }
    const uses = dependenciesOf(manifest).flatMap((name) => folderByName.get(name) || []);
    return { stack: "node", folder, tools, uses };
  });
}

/** The command for a tool that the project has installed, in node_modules or through Yarn's Plug'n'Play. */
function localProgram(project: Project, folder: string, name: string): string[] | undefined {
  const path = project.installed(folder, ["node_modules/.bin"], name);
  if (path) return [path];
  const packageName = name === "tsc" ? "typescript" : name;
  return project.text("", ".pnp.cjs").includes(`"${packageName}"`) ? ["yarn", name] : undefined;
}

function testTool(project: Project, folder: string, manifest: JsonObject): Tool {
  const hasAbove = (name: string) => ancestry(folder).some((above) => project.has(above, name));
  const manager = Object.entries(PACKAGE_MANAGERS).find(([lockFile]) => hasAbove(lockFile))?.[1] ?? "npm";
  // `bun test` would start Bun's own test runner, and not the script.
  const args = manager === "bun" ? ["run", "test"] : ["test"];
  // A failing test keeps `posttest` from running, so excusing that test would let the rest pass unchecked.
  const hasPostTest = valueAt(manifest, ["scripts", "posttest"]) !== undefined;
  const reporting = hasPostTest ? undefined : reportingFor(String(valueAt(manifest, ["scripts", "test"])));
  // Only npm needs the separator. pnpm would pass it on, and the runner would then read the flags as file names.
  if (reporting?.args.length && manager === "npm") args.push("--");
  args.push(...reporting?.args ?? []);
  return { id: "test", program: project.fromPath(manager), args, settings: reporting?.settings };
}

function dependenciesOf({ dependencies, devDependencies, peerDependencies }: JsonObject): string[] {
  const tables = [dependencies, devDependencies, peerDependencies].filter(isJsonObject);
  return [...new Set(tables.flatMap((table) => Object.keys(table)))];
}
