// A checkout in which gates' commands run: it has a copy of the installed dependencies, and no path that leads to the
// worktree. Where that cannot be arranged for a gate, it says why.

import { dirname, join } from "pathe";
import type { Gate } from "../../config/schema.ts";
import { exists, inspectPath, isFile, pathInside, realPath } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { isUtf8Name, splitFields } from "../../git/names.ts";
import { listFiles } from "../../git/scan.ts";
import { readIndex } from "../../git/scratch_index.ts";
import { MODE, type Version } from "../../git/version.ts";
import { Checkout, type CheckoutContent } from "../../snapshot/checkout/checkout.ts";
import { copyInstalls, relocatedContent } from "../../snapshot/checkout/copy_installs.ts";
import { declaresDependencies, declareTheSame } from "../../snapshot/checkout/declarations.ts";
import { findGaps, type Gaps } from "../../snapshot/checkout/gaps.ts";
import { writeRefs } from "../../snapshot/checkout/git_folder.ts";
import { findInstalls } from "../../snapshot/checkout/installs.ts";
import { editableInstallOfWorktree } from "../../snapshot/checkout/python_paths.ts";
import { Relocation } from "../../snapshot/checkout/relocation.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { someOf } from "../../wording.ts";
import { inputsOf } from "../cache_key.ts";
import { gateEnvironment, gateFolder } from "../command_line.ts";
import type { GateContext } from "../context.ts";
import { locateProgram } from "../locate.ts";
import { differingInstallSources } from "./install_sources.ts";
import { mayImportPython, needsInstalls, selfContainedTool, wordsOf } from "./tools.ts";

/** The tracked files that are searched for the worktree's absolute path. */
const SETTINGS_FILE =
  /(\.(toml|ini|cfg)|\.config\.\w+|(^|\/)(go\.(mod|work)|(package|deno|[jt]sconfig[^/]*)\.jsonc?))$/;

/** A larger program is taken to be compiled. */
const SCRIPT_BYTES = 100_000;

/** A gate as it runs in a checkout. */
interface Relocated {
  gate: Gate;
  context: GateContext;
}

export type Prepared = Relocated | { problem: string };

interface Contents {
  files: ReadonlyMap<string, Version>;
  gaps: Gaps;
  installs: readonly string[];
}

export class GateCheckout implements Disposable {
  readonly #relocation: Relocation;
  #copying: Promise<void> | undefined;
  #worktreeFiles: Promise<string[]> | undefined;

  private constructor(
    private readonly workspace: Workspace,
    private readonly checkout: Checkout,
    private readonly contents: Contents,
  ) {
    this.#relocation = new Relocation(workspace.repository.root, checkout.root);
  }

  static async open(workspace: Workspace, purpose: string, content: CheckoutContent): Promise<GateCheckout> {
    const installs = await findInstalls(workspace.repository);
    const keep = installs.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
    const checkout = await Checkout.open(workspace, purpose, content, { keep });
    try {
      const [files] = await Promise.all([readIndex(checkout.tree.git), writeRefs(workspace, checkout.tree)]);
      const gaps = await findGaps(workspace, content, files);
      return new GateCheckout(workspace, checkout, { files, gaps, installs });
    } catch (error) {
      checkout[Symbol.dispose]();
      throw error;
    }
  }

  /** The gate and the context with which it runs here. */
  async prepare(gate: Gate, context: GateContext): Promise<Prepared> {
    const obstacle = this.#whyIncomplete(gate) ?? await this.#whyInstallDoesNotFit(gate);
    if (obstacle) return { problem: obstacle };
    try {
      if (needsInstalls(gate)) await this.#copyInstalls(context.signal);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { problem: error.message };
    }
    const relocated = this.#relocate(gate, context);
    const problem = this.#whyWorktreeIsReachable(relocated, gate);
    return problem ? { problem } : relocated;
  }

  /** Copies these ignored files of the worktree, where it has them, unless the checkout has something there. */
  copyIgnored(paths: readonly string[]): void {
    const { liveRoot, checkoutRoot } = this.#relocation;
    for (const path of paths) {
      const [source, target] = [join(liveRoot, path), join(checkoutRoot, path)];
      // The content may have a link above it, through which a write could reach any place.
      if (!isFile(source) || exists(target) || realPath(dirname(target)) !== dirname(target)) continue;
      Deno.writeFileSync(target, relocatedContent(Deno.readFileSync(source), this.#relocation), { mode: 0o600 });
    }
  }

  /** The content's files that are no longer as they were written. */
  async rewritten(): Promise<string[]> {
    return splitFields(await this.checkout.tree.git.text(["ls-files", "-z", "--modified"]));
  }

  [Symbol.dispose](): void {
    this.checkout[Symbol.dispose]();
  }

  #whyIncomplete(gate: Gate): string | undefined {
    if (!this.checkout.isWhole) {
      return "the checkout lacks a file that is too large or unreadable, or that a partial clone has not fetched";
    }
    const { submodules, filtered } = this.contents.gaps;
    const unlessUnread = 'if the gate does not read it, say so with "inputs"';
    const submodule = submodules.find((path) => mayReadBelow(gate, path));
    if (submodule) return `the checkout lacks the submodule ${submodule} (${unlessUnread})`;
    const isInput = inputsOf(gate);
    const stored = filtered.find(({ path }) => isInput(path));
    return stored && `the checkout has ${stored.path} only as the ${stored.filter} filter stores it (${unlessUnread})`;
  }

  async #whyInstallDoesNotFit(gate: Gate): Promise<string | undefined> {
    const { repository } = this.workspace;
    const { files, installs } = this.contents;
    const paths = [...files.keys()];
    const tracked = installs.find((install) => paths.some((path) => pathInside(install, path) !== undefined));
    if (tracked) return `the checkout has files of its own at ${tracked}, where the dependencies belong`;
    this.#worktreeFiles ??= listFiles(repository);
    const inEither = [...new Set([...paths, ...await this.#worktreeFiles])];
    const differing = inEither.filter(declaresDependencies).filter(
      (path) => {
        const texts = [textAt(`${this.checkout.root}/${path}`), textAt(`${repository.root}/${path}`)] as const;
        return !declareTheSame(path, texts, selfContainedTool(gate));
      },
    );
    if (differing.length === 0) return this.#whyInstallHoldsWorktree(gate, inEither);
    return `the installed dependencies are the worktree's, and the checkout declares others in ${someOf(differing)}`;
  }

  #whyInstallHoldsWorktree(gate: Gate, paths: readonly string[]): string | undefined {
    if (selfContainedTool(gate)) return undefined;
    const { repository } = this.workspace;
    const { root } = repository;
    const { installs } = this.contents;
    const environments: string[] = [];
    if (mayImportPython(gate)) {
      const { VIRTUAL_ENV, CONDA_PREFIX, UV_PROJECT_ENVIRONMENT } = gateEnvironment(gate, repository);
      const program = locateProgram(gate, repository).path;
      const others = [VIRTUAL_ENV, CONDA_PREFIX, UV_PROJECT_ENVIRONMENT, program && dirname(dirname(program))];
      environments.push(...installs.map((install) => join(root, install)), ...others.flatMap((path) => path || []));
    }
    const differing = differingInstallSources({ root, installs, paths, environments }, this.checkout.root);
    if (differing.length === 0) return undefined;
    return `the installed dependencies are made from the worktree's ${
      someOf(differing)
    }, and the checkout differs there`;
  }

  #copyInstalls(signal: AbortSignal | undefined): Promise<void> {
    const notePath = `${this.checkout.folder}/installs.json`;
    this.#copying ??= copyInstalls(this.contents.installs, { relocation: this.#relocation, notePath, signal });
    return this.#copying;
  }

  #relocate(gate: Gate, context: GateContext): Relocated {
    const { workspace, checkout } = this;
    const relocation = this.#relocation;
    const argv = gate.argv.map((word) => relocation.word(word));
    const programEnv = relocation.environment(workspace.repository.programEnv);
    const program = locateProgram(gate, workspace.repository).path;
    const isInstalled = (path: string) =>
      this.contents.installs.some((install) => pathInside(install, relocation.placeInWorktree(path) ?? ""));
    if (program && !needsInstalls(gate) && isInstalled(program)) argv[0] = program;
    const env = {
      ...relocation.environment(gate.env),
      // Left alone, uv and pnpm install before they run a command, and a shared target folder mixes two builds.
      UV_NO_SYNC: "1",
      pnpm_config_verify_deps_before_run: "false",
      CARGO_TARGET_DIR: `${checkout.folder}/cargo-target`,
      // A shared cache answers with the paths of whichever folder had the same code first.
      GOLANGCI_LINT_CACHE: `${checkout.folder}/golangci-lint-cache`,
    };
    const repository = { ...workspace.repository, root: checkout.root, programEnv, location: {} };
    // A gate's run reads only the workspace's plain fields, which this inherits.
    const inCheckout: Workspace = Object.create(workspace, { repository: { value: repository } });
    return {
      gate: { ...gate, argv, env },
      context: { ...context, workspace: inCheckout, outsideCheckout: { gate, workspace } },
    };
  }

  #whyWorktreeIsReachable({ gate, context }: Relocated, original: Gate): string | undefined {
    const { repository } = context.workspace;
    const relocation = this.#relocation;
    const { root } = repository;
    const words = wordsOf(gate.argv);
    for (const [path, { mode }] of this.contents.files) {
      if (mode === MODE.symlink && isUtf8Name(path)) {
        const leadsThere = relocation.placeInWorktree(realPath(`${root}/${path}`) ?? "") !== undefined;
        if (leadsThere) return `the link ${path} leads to the worktree (make it relative)`;
      } else if (SETTINGS_FILE.test(path) && relocation.isMentionedIn(textAt(`${root}/${path}`))) {
        return `${path} names the worktree by its absolute path (make it relative)`;
      }
    }
    const program = locateProgram(gate, repository).path ?? undefined;
    const mayBeScript = program && (inspectPath(realPath(program) ?? program)?.size ?? 0) <= SCRIPT_BYTES;
    if (mayBeScript && relocation.isMentionedIn(textAt(program))) {
      return `${program} names the worktree by its absolute path (make it relative)`;
    }
    const usualProgram = locateProgram(original, this.workspace.repository).path ?? "";
    const inWorktree = relocation.placeInWorktree(usualProgram);
    const runsFromInstall = !needsInstalls(gate) && gate.argv[0] === usualProgram;
    if (inWorktree !== undefined && program && !runsFromInstall && pathInside(root, program) === undefined) {
      return `the gate's program is ${inWorktree} in the worktree, but would be ${program} for the checkout`;
    }
    if (!mayImportPython(gate)) return undefined;
    const editable = editableInstallOfWorktree({
      program,
      words,
      cwd: `${root}/${gateFolder(gate)}`,
      env: gateEnvironment(gate, repository),
      copies: this.contents.installs.map((install) => `${root}/${install}`),
    }, relocation);
    return editable &&
      `Python would import the worktree's files through ${editable} (use a virtual environment inside the repository)`;
  }
}

/** Whether one of the gate's `inputs` could match a file below `folder`. */
function mayReadBelow(gate: Gate, folder: string): boolean {
  const cwd = gateFolder(gate);
  const globs = (gate.inputs ?? ["**"]).flatMap((glob) => cwd ? [glob, `${cwd}/${glob}`] : [glob]);
  return globs.some((glob) => {
    const fixedStart = glob.replace(/^\.\//, "").replace(/[*?[{].*/, "");
    return `${folder}/`.startsWith(fixedStart) || fixedStart.startsWith(`${folder}/`);
  });
}

/** Empty where there is no file. */
export function textAt(path: string): string {
  return isFile(path) ? new TextDecoder().decode(Deno.readFileSync(path)) : "";
}
