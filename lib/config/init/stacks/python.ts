// Finds Python packages, and the environment in which each one's tools run.

import { ancestry, type Project } from "../project.ts";
import type { Package, Tool } from "./package.ts";

const SETTINGS_FILES = [
  "pyproject.toml",
  "setup.cfg",
  "mypy.ini",
  ".mypy.ini",
  "requirements.txt",
  "requirements-dev.txt",
];
const PYTEST_FILES = ["pyproject.toml", "pytest.toml", "pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"];
const ENVIRONMENT_BINS = [".venv/bin", "venv/bin"];
/** From the heading of mypy's section to the next heading, or to the end. */
const MYPY_SECTION = /^\[(tool\.)?mypy\][^]*?(?=^\[|$(?![^]))/m;

export function pythonPackages(project: Project): Package[] {
  const folders = project.foldersWith(/^(pyproject\.toml|setup\.(py|cfg)|requirements\.txt|Pipfile)$/)
    .filter((folder) => project.has(folder, "pyproject.toml") || project.hasBelow(folder, /\.py$/));
  // Scripts with no manifest count as one package at the root.
  if (folders.length === 0 && project.hasBelow("", /\.py$/)) folders.push("");
  return folders.map((folder) => ({ stack: "python", folder, tools: toolsFor(project, folder) }));
}

function toolsFor(project: Project, folder: string): Tool[] {
  const settings = SETTINGS_FILES.map((name) => project.text(folder, name)).join("\n");
  const tools: Tool[] = [];
  const addIfUsed = (id: string, args?: string[]) => {
    const program = locate(project, folder, id);
    if (program || settings.includes(id)) tools.push({ id, program, args });
  };
  addIfUsed("ruff");
  if (settings.includes("mypy")) addIfUsed("mypy", mypyArguments(settings));
  if (project.hasBelow(folder, /(^|\/)(test_[^/]*|[^/]*_test)\.py$/)) {
    addIfUsed("pytest", pytestArguments(project, folder));
  }
  return tools;
}

function locate(project: Project, folder: string, name: string): string[] | undefined {
  const isLockedIn = (file: string) =>
    ancestry(folder).some((above) => project.text(above, file).includes(`name = "${name}"`));
  if (isLockedIn("uv.lock") && project.onPath("uv")) return ["uv", "run", "--frozen", name];
  if (isLockedIn("poetry.lock") && project.onPath("poetry")) return ["poetry", "run", name];
  const inEnvironment = project.installed(folder, ENVIRONMENT_BINS, name);
  if (inEnvironment) return [inEnvironment];
  // Outside the project's environment, a type checker or test runner would not find its dependencies.
  if (name !== "ruff" && project.installed(folder, ENVIRONMENT_BINS, "python")) return undefined;
  return project.fromPath(name);
}

/** Undefined where the adapter's own arguments suit. */
function mypyArguments(settings: string): string[] | undefined {
  const section = MYPY_SECTION.exec(settings)?.[0];
  if (section === undefined) return ["--ignore-missing-imports", ".", "--no-pretty"];
  const namesItsFiles = /^(files|packages|modules)\s*=/m.test(section);
  return namesItsFiles ? ["--no-pretty"] : undefined;
}

/** Undefined where the adapter's own arguments suit. With its cache turned off, pytest does not know `cache_dir`. */
function pytestArguments(project: Project, folder: string): string[] | undefined {
  const texts = ancestry(folder).flatMap((above) => PYTEST_FILES.map((name) => project.text(above, name)));
  const hasNoCache = texts.some((text) => text.includes("no:cacheprovider"));
  return hasNoCache ? ["-q", "--maxfail=0", "--junitxml={report}"] : undefined;
}
