// Finds Python packages, and the tools that each one uses.

import { relative } from "pathe";
import { runsAllTests, type ToolCommands, type Usage, type UsageQuery } from "../commands/usage.ts";
import { ancestry, type Project } from "../project.ts";
import { hasOwn, keepOutermost, type PackageTool, reaches, removeTool, toolsInside } from "./nesting.ts";
import { gateId, type Package, type Tool } from "./package.ts";
import { locate } from "./python_environment.ts";

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|Pipfile)$/;
const SETTINGS_FILES = [
  "pyproject.toml",
  "setup.cfg",
  "mypy.ini",
  ".mypy.ini",
  "requirements.txt",
  "requirements-dev.txt",
];
const PYTEST_FILES = ["pyproject.toml", "pytest.toml", "pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"];
/** From the heading of mypy's section to the next heading, or to the end. */
const MYPY_SECTION = /^\[(tool\.)?mypy\][^]*?(?=^\[|$(?![^]))/m;
const PYTHON_FILE = /\.pyi?$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
/** A small project may keep all its tests in one of these, which pytest runs only when it is named. */
const LONE_TEST_FILES = ["test.py", "tests.py"];
const FILE_TOOLS = ["ruff", "ruff-format", "black", "isort", "flake8"];

export function pythonPackages(project: Project, commands: ToolCommands): Package[] {
  const withManifest = project.foldersWith(MANIFEST);
  // Inside a package, a list of requirements is for its docs or its tests.
  const withRequirements = project.foldersWith(/^requirements\.txt$/)
    .filter((folder) => !ancestry(folder).some((above) => withManifest.includes(above)));
  const packageFolders = [...withManifest, ...withRequirements].sort()
    .filter((folder) => project.has(folder, "pyproject.toml") || project.hasBelow(folder, /\.py$/));
  // Scripts with no manifest count as one package at the root.
  if (packageFolders.length === 0 && project.hasBelow("", /\.py$/)) packageFolders.push("");
  const packages = packageFolders.map((folder): Package => {
    const tools = toolsFor(project, commands, { folder, packageFolders, reads: PYTHON_FILE });
    return { stack: "python", folder, tools };
  });
  keepOutermost(project, packages, { ids: FILE_TOOLS, reads: PYTHON_FILE });
  for (const owner of packages) {
    for (const tool of owner.tools) shareWithInner(project, { owner, tool }, packages);
  }
  return packages;
}

function toolsFor(project: Project, commands: ToolCommands, query: UsageQuery): Tool[] {
  const { folder } = query;
  // Only this names a fault in the file. The rest searches its text, as it does the other settings.
  project.toml(folder, "pyproject.toml");
  const settings = SETTINGS_FILES.map((name) => project.text(folder, name)).join("\n");
  const toolOf = (id: string, more: Partial<UsageQuery> = {}): Tool => {
    const usage = commands.usage(id, { ...query, ...more });
    return { id, usage, program: locate(project, folder, id.replace("-format", "")) };
  };
  const isSetUp = (section: RegExp, ...files: string[]) =>
    section.test(`${settings}\n${project.text(folder, "tox.ini")}`) || files.some((name) => project.has(folder, name));

  const tools: Tool[] = [];
  const flake8 = toolOf("flake8");
  const ruff = toolOf("ruff");
  const usesRuff = ruff.usage || isSetUp(/ruff/, "ruff.toml", ".ruff.toml");
  const usesFlake8 = flake8.usage || (!usesRuff && isSetUp(/^\[flake8\]/m, ".flake8"));
  // Ruff's default rules suit any project, but would repeat Flake8's.
  if (usesRuff || (ruff.program && !(usesFlake8 && flake8.program))) tools.push(ruff);
  if (usesFlake8) tools.push({ ...flake8, after: [gateId(folder, "ruff")] });

  const [ruffFormat, black, isort] = [toolOf("ruff-format"), toolOf("black"), toolOf("isort")];
  const ruffSettings = ["ruff.toml", ".ruff.toml"].map((name) => project.text(folder, name)).join("\n");
  if (ruffFormat.usage || black.usage) tools.push(ruffFormat.usage ? ruffFormat : black);
  else if (isSetUp(/^\[tool\.ruff\.format\]/m) || /^\[format\]/m.test(ruffSettings)) tools.push(ruffFormat);
  else if (isSetUp(/^\[tool\.black\]/m)) tools.push(black);
  if (isort.usage) tools.push(isort);

  const mypy = toolOf("mypy");
  if ((mypy.usage || settings.includes("mypy")) && project.hasBelow(folder, PYTHON_FILE)) {
    tools.push({ ...mypy, args: mypyArguments(settings, mypy.usage) });
  }
  const pytest = toolOf("pytest", { accepts: (command) => runsAllTests(command) || command.task.runner === "hook" });
  const findsTests = pytest.usage || project.hasBelow(folder, TEST_FILE);
  const named = findsTests ? [] : LONE_TEST_FILES.filter((name) => /^\s*def test_/m.test(project.text(folder, name)));
  if ((findsTests || named.length > 0) && (pytest.program || pytest.usage || settings.includes("pytest"))) {
    const args = [...pytestArguments(project, folder), ...named];
    tools.push({ ...pytest, args, usage: withFolderOnPath(pytest.usage) });
  }
  return tools;
}

function mypyArguments(settings: string, usage: Usage | undefined): string[] {
  const section = MYPY_SECTION.exec(settings)?.[0];
  const namesItsFiles = /^(files|packages|modules)\s*=/m.test(section ?? "") ||
    usage?.flags.some((flag) => /^(-p|-m|--package|--module)(=|$)/.test(flag));
  if (namesItsFiles && !usage?.paths.length) return ["--no-pretty"];
  return section === undefined && !usage ? ["--ignore-missing-imports", ".", "--no-pretty"] : [".", "--no-pretty"];
}

/** With its cache turned off, pytest does not know `cache_dir`. */
function pytestArguments(project: Project, folder: string): string[] {
  const texts = ancestry(folder).flatMap((above) => PYTEST_FILES.map((name) => project.text(above, name)));
  const hasNoCache = texts.some((text) => text.includes("no:cacheprovider"));
  return ["-q", "--maxfail=0", "--junitxml={report}", ...hasNoCache ? [] : ["-o", "cache_dir={report}.cache"]];
}

/** `python -m pytest` lets tests import from the folder that it runs in, and `pytest` does not. */
function withFolderOnPath(usage: Usage | undefined): Usage | undefined {
  if (!usage?.launcher.includes("-m")) return usage;
  return { ...usage, env: { PYTHONPATH: ".:${PYTHONPATH:-}", ...usage.env } };
}

/** mypy and pytest read one config, so each package runs its own, unless the project runs them from above. */
function shareWithInner(project: Project, outer: PackageTool, packages: readonly Package[]): void {
  const { owner, tool } = outer;
  if (!tool.program || (tool.id !== "mypy" && tool.id !== "pytest")) return;
  const reads = tool.id === "mypy" ? PYTHON_FILE : TEST_FILE;
  const setsPaths = tool.id === "mypy"
    ? !tool.args?.includes(".")
    : PYTEST_FILES.some((name) => /^testpaths\s*=/m.test(project.text(owner.folder, name)));
  // Where the config picks the files, it is not known to pick an inner package's.
  const runsFromAbove = tool.usage && (tool.usage.paths.length > 0 || !setsPaths);
  for (const nested of toolsInside(owner, tool.id, packages)) {
    const isReached = reaches(project, outer, { folder: nested.owner.folder, reads });
    if (runsFromAbove && isReached && !nested.tool.usage) removeTool(nested);
  }
  const inner = toolsInside(owner, tool.id, packages);
  if (inner.length === 0) return;
  if (!hasOwn(project, owner, { inner, files: reads })) return removeTool(outer);
  const folders = inner.map((nested) => relative(`/${owner.folder}`, `/${nested.owner.folder}`));
  const leftOut = folders.map((folder) => tool.id === "mypy" ? `--exclude=^${folder}/` : `--ignore=${folder}`);
  // A second `--exclude` would take the place of the config's.
  const hasExclude = tool.id === "mypy" &&
    SETTINGS_FILES.some((name) => /^exclude\s*=/m.test(MYPY_SECTION.exec(project.text(owner.folder, name))?.[0] ?? ""));
  if (!hasExclude) tool.args = [...tool.args ?? [], ...leftOut];
  // mypy also reports on the files that it imports.
  if (tool.id === "mypy") tool.after = inner.map((nested) => gateId(nested.owner.folder, "mypy"));
}
