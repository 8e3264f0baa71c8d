import { isJsonObject, type JsonObject } from "../jsonc.ts";
import type { StackName } from "./adapters.ts";
import { ancestry, type Project } from "./project.ts";
import { buildArguments } from "./typescript.ts";

/** One of an adapter's gates that suits a package. */
export interface Tool {
  id: string;
  /** What replaces the adapter's first word. Undefined when the tool is not installed. */
  program: string[] | undefined;
  /** What replaces the rest, where the adapter's arguments do not suit. */
  args?: string[];
  /** Files that it checks besides those that the adapter names. */
  morePaths?: string[];
}

export interface Package {
  stack: StackName;
  folder: string;
  tools: Tool[];
  /** The folders of the repository's other packages that it is built on. */
  uses?: string[];
}

export function detectPackages(project: Project): Package[] {
  return [denoPackages, nodePackages, pythonPackages, goPackages, rustPackages, shellPackages].flatMap((detect) =>
    detect(project)
  );
}

const keysOf = (value: unknown): JsonObject => isJsonObject(value) ? value : {};
const fromPath = (project: Project, program: string) => project.onPath(program) ? [program] : undefined;
const when = (holds: unknown, tool: Tool): Tool[] => holds ? [tool] : [];

function denoPackages(project: Project): Package[] {
  const config = (folder: string) => ({ ...project.json(folder, "deno.jsonc"), ...project.json(folder, "deno.json") });
  const program = fromPath(project, "deno");
  return project.foldersWith(/^deno\.jsonc?$/)
    // A workspace's root checks its members.
    .filter((folder) => !ancestry(folder).slice(1).some((above) => config(above).workspace))
    .map((folder) => {
      const tasks = keysOf(config(folder).tasks);
      const viaTask = (name: string) => name in tasks ? ["task", name] : undefined;
      const hasTests = "test" in tasks || project.hasBelow(folder, /(^|[/._])test\.[cm]?[jt]sx?$/);
      const tools = [
        { id: "deno-fmt", program },
        { id: "deno-lint", program },
        { id: "deno-check", program, args: viaTask("check") },
        ...when(hasTests, { id: "deno-test", program, args: viaTask("test") }),
      ];
      return { stack: "deno", folder, tools };
    });
}

const PACKAGE_MANAGERS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };

function nodePackages(project: Project): Package[] {
  const manifests = new Map(
    project.foldersWith(/^package\.json$/).map((folder) => [folder, project.json(folder, "package.json")]),
  );
  const byName = new Map([...manifests].map(([folder, { name }]) => [name, folder]));
  const eslintFolders = project.foldersWith(/^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/);
  const biomeFolders = project.foldersWith(/^biome\.jsonc?$/);
  return [...manifests].map(([folder, manifest]) => {
    const hasAbove = (name: string) => ancestry(folder).some((above) => project.has(above, name));
    const manager = Object.entries(PACKAGE_MANAGERS).find(([lockFile]) => hasAbove(lockFile))?.[1] ?? "npm";
    const local = (name: string) => {
      const path = project.installed(folder, ["node_modules/.bin"], name);
      return path
        ? [path]
        : project.text("", ".pnp.cjs").includes(`"${name === "tsc" ? "typescript" : name}"`)
        ? ["yarn", name]
        : undefined;
    };
    const test = String(keysOf(manifest.scripts).test ?? "");
    const onlyFansOut = manifests.size > 1 &&
      /--workspaces|\s-ws\b|--recursive|pnpm -r|\b(turbo|lerna|nx)\b/.test(test);
    const tools = [
      ...when(eslintFolders.includes(folder) || manifest.eslintConfig, { id: "eslint", program: local("eslint") }),
      ...when(biomeFolders.includes(folder), { id: "biome", program: local("biome") }),
      ...when(project.has(folder, "tsconfig.json"), {
        id: "tsc",
        program: local("tsc"),
        args: buildArguments(project, folder),
      }),
      ...when(test && !test.includes("no test specified") && !onlyFansOut, {
        id: "test",
        program: fromPath(project, manager),
        args: manager === "bun" ? ["run", "test"] : undefined,
      }),
    ];
    const needs = Object.keys({
      ...keysOf(manifest.dependencies),
      ...keysOf(manifest.devDependencies),
      ...keysOf(manifest.peerDependencies),
    });
    return { stack: "node", folder, tools, uses: needs.flatMap((name) => byName.get(name) || []) };
  });
}

function pythonPackages(project: Project): Package[] {
  const declared = project.foldersWith(/^(pyproject\.toml|setup\.(py|cfg)|requirements\.txt|Pipfile)$/)
    .filter((folder) => project.has(folder, "pyproject.toml") || project.hasBelow(folder, /\.py$/));
  const loose = declared.length === 0 && project.hasBelow("", /\.py$/);
  return (loose ? [""] : declared).map((folder) => {
    const settings = [
      "pyproject.toml",
      "setup.cfg",
      "mypy.ini",
      ".mypy.ini",
      "requirements.txt",
      "requirements-dev.txt",
    ]
      .map((name) => project.text(folder, name)).join("\n");
    const locate = (name: string): string[] | undefined => {
      const locks = (file: string) =>
        ancestry(folder).some((above) => project.text(above, file).includes(`name = "${name}"`));
      if (locks("uv.lock") && project.onPath("uv")) return ["uv", "run", "--frozen", name];
      if (locks("poetry.lock") && project.onPath("poetry")) return ["poetry", "run", name];
      const inEnvironment = project.installed(folder, [".venv/bin", "venv/bin"], name);
      // Outside the project's environment, a type checker or test runner would not find its dependencies.
      const hasEnvironment = project.installed(folder, [".venv/bin", "venv/bin"], "python");
      return inEnvironment ? [inEnvironment] : hasEnvironment && name !== "ruff" ? undefined : fromPath(project, name);
    };
    const tool = (id: string, args?: string[]) =>
      when(locate(id) || settings.includes(id), { id, program: locate(id), args });
    const mypyArgs = !/^\[(tool\.)?mypy\]/m.test(settings)
      ? ["--ignore-missing-imports", "."]
      : /^(files|packages|modules)\s*=/m.test(/^\[(tool\.)?mypy\][^]*?(?=^\[|$(?![^]))/m.exec(settings)![0])
      ? []
      : undefined;
    const hasTests = project.hasBelow(folder, /(^|\/)(test_[^/]*|[^/]*_test)\.py$/);
    return {
      stack: "python",
      folder,
      tools: [
        ...tool("ruff"),
        ...settings.includes("mypy") ? tool("mypy", mypyArgs) : [],
        ...hasTests ? tool("pytest") : [],
      ],
    };
  });
}

function goPackages(project: Project): Package[] {
  const go = fromPath(project, "go");
  const tools = [{ id: "gofmt", program: fromPath(project, "gofmt") }, { id: "go-vet", program: go }, {
    id: "go-test",
    program: go,
  }];
  const folders = project.foldersWith(/^go\.mod$/);
  const moduleOf = (folder: string) => /^module\s+"?([^\s"]+)/m.exec(project.text(folder, "go.mod"))?.[1];
  return folders.map((folder) => {
    const words = new Set(project.text(folder, "go.mod").split(/[\s"]+/));
    const uses = folders.filter((other) => other && other !== folder && words.has(moduleOf(other)!));
    return { stack: "go", folder, tools, uses };
  });
}

function rustPackages(project: Project): Package[] {
  const cargo = fromPath(project, "cargo");
  const tools = [
    { id: "cargo-fmt", program: project.onPath("cargo-fmt") ? cargo : undefined },
    { id: "clippy", program: project.onPath("cargo-clippy") ? cargo : undefined },
    { id: "cargo-test", program: cargo },
  ];
  return project.foldersWith(/^Cargo\.toml$/)
    .filter((folder) =>
      !ancestry(folder).slice(1).some((above) => /^\[workspace\]/m.test(project.text(above, "Cargo.toml")))
    )
    .map((folder) => ({ stack: "rust", folder, tools }));
}

function shellPackages(project: Project): Package[] {
  const scripts = project.files.filter((path) =>
    /(^|\/)[^./]+$/.test(path) && /^#!.*\b(ba|da|k)?sh\b/.test(project.firstLine(path))
  );
  const tools = [{ id: "shellcheck", program: fromPath(project, "shellcheck"), morePaths: scripts }];
  return scripts.length > 0 || project.hasBelow("", /\.(sh|bash)$/) ? [{ stack: "shell", folder: "", tools }] : [];
}
