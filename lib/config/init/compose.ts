import { matchAny } from "../glob.ts";
import {
  type ConfigDraft,
  type GateDraft,
  readDraft,
  type SliceDraft,
  STACK_ADAPTERS,
  type StackName,
  WHOLE_ADAPTERS,
} from "./adapters.ts";
import type { Project } from "./project.ts";
import { detectPackages, type Package, type Tool } from "./stacks.ts";

const LINE_WIDTH = 120;
/** Root files that decide how every package builds. */
const SHARED_FILES =
  /^(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|tsconfig[\w.]*\.json|uv\.lock|go\.work)$/;

export interface Detected {
  text: string;
  stacks: string[];
  /** Gates that would suit, but whose tool is not installed. */
  missing: string[];
}

/** The generic config, plus a gate for each tool that the project uses and has. */
export function detectConfig(project: Project): Detected {
  const packages = detectPackages(project);
  const generic = readDraft(WHOLE_ADAPTERS.generic);
  const idOf = ({ folder }: Package, tool: Tool) => folder ? `${folder}:${tool.id}` : tool.id;
  const gates = packages.flatMap((owner) => {
    const templates = readDraft(STACK_ADAPTERS[owner.stack]).gates;
    return owner.tools.filter((tool) => tool.program).map((tool): GateDraft => {
      const template = templates.find(({ id }) => id === tool.id)!;
      const gate = {
        ...template,
        id: idOf(owner, tool),
        argv: [...tool.program!, ...tool.args ?? template.argv.slice(1)],
        when_paths: template.when_paths && [...template.when_paths, ...tool.morePaths ?? []],
      };
      return owner.folder
        ? { ...gate, cwd: owner.folder, when_paths: pathsFor(template, owner, { packages, project }) }
        : gate;
    });
  });
  const present = (glob: string) => project.files.some(matchAny([glob]));
  const slices = [
    ...packageSlices(packages),
    ...generic.slices!.map((slice) => ({ ...slice, paths: slice.paths.filter(present) })),
  ];
  const unique = slices.filter((slice, at) =>
    slice.paths.length > 0 && slices.findIndex(({ id }) => id === slice.id) === at
  );
  const inSubfolders = packages.filter(({ folder }) => folder).length;
  return {
    text: render({ ...generic, slices: unique, gates: [...generic.gates, ...gates] }),
    stacks: [...new Set(packages.map(({ stack }) => stack)), ...inSubfolders > 1 ? ["monorepo"] : []],
    missing: packages.flatMap((owner) => owner.tools.filter((tool) => !tool.program).map((tool) => idOf(owner, tool))),
  };
}

/** The generic config plus all of one stack's gates, installed or not. */
export function stackConfig(name: StackName): string {
  const [generic, stack] = [readDraft(WHOLE_ADAPTERS.generic), readDraft(STACK_ADAPTERS[name])];
  return render({ ...generic, ...stack, gates: [...generic.gates, ...stack.gates] });
}

/** A linter gets its package's files. A whole-package check also answers for the packages that it is built on. */
function pathsFor(
  template: GateDraft,
  owner: Package,
  { packages, project }: { packages: Package[]; project: Project },
): string[] {
  const globs = template.when_paths ?? ["**"];
  const folders = new Set([owner.folder]);
  if (template.argv.includes("{files}")) return globs.map((glob) => `${owner.folder}/${glob}`);
  for (const folder of folders) {
    for (const used of packages.flatMap((other) => other.folder === folder ? other.uses ?? [] : [])) folders.add(used);
  }
  return [
    ...[...folders].flatMap((folder) => globs.map((glob) => `${folder}/${glob}`)),
    ...project.files.filter((path) => SHARED_FILES.test(path)),
  ];
}

/** Deepest first, since a file belongs to the first slice that matches. */
function packageSlices(packages: readonly Package[]): SliceDraft[] {
  return packages.filter(({ folder }) => folder).sort((a, b) => b.folder.split("/").length - a.folder.split("/").length)
    .map(({ folder, uses }) => ({ id: folder, paths: [`${folder}/**`], depends_on: uses?.length ? uses : undefined }));
}

function render({ modes = {}, slices = [], gates }: ConfigDraft): string {
  const explained = new Set<string | undefined>([undefined]);
  const gateRows = gates.map(({ comment, ...gate }) => {
    const note = explained.has(comment) ? "" : `    // ${comment}\n`;
    explained.add(comment);
    return `${note}    ${wrapped(gate)}`;
  });
  const unformatted = gates.some(({ id }) => id.endsWith("deno-fmt")) ? "// deno-fmt-ignore-file\n" : "";
  return `${unformatted}// rereview's config. Check it with: rereview validate-config
{
  "version": 1,
  "modes": {
${Object.entries(modes).map(([id, mode]) => `    ${JSON.stringify(id)}: ${inline(mode)}`).join(",\n")}
  },
  // Parts that are reviewed, and reused, as a whole. A file belongs to the first that matches.
  "slices": [${slices.map((slice) => `\n    ${wrapped(slice)}`).join(",")}
  ],
  "gates": [
    // Built in, and run on changed lines.
${gateRows.join(",\n")}
  ]
}
`;
}

function pairs(object: object): string[] {
  return Object.entries(object).flatMap(([key, value]) =>
    value === undefined ? [] : `${JSON.stringify(key)}: ${inline(value)}`
  );
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  return typeof value === "object" && value !== null ? `{ ${pairs(value).join(", ")} }` : JSON.stringify(value);
}

function wrapped(object: object): string {
  if (inline(object).length + 5 <= LINE_WIDTH) return inline(object);
  const lines: string[] = [];
  for (const pair of pairs(object)) {
    const fits = lines.length > 0 && lines.at(-1)!.length + pair.length + 9 <= LINE_WIDTH;
    lines.push(fits ? `${lines.pop()}, ${pair}` : pair);
  }
  return `{\n      ${lines.join(",\n      ")}\n    }`;
}
