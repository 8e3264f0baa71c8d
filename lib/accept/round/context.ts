import { loadConfig } from "../../config/load.ts";
import { BUILTIN_PREFIX, type Gate } from "../../config/schema.ts";
import { DEFAULT_MODE } from "../../config/validate.ts";
import { committedChanges, countCommits, listTree } from "../../git/history.ts";
import { sameVersion } from "../../git/version.ts";
import { PRIVATE_FOLDER, writeAtomically } from "../../store/files.ts";
import type { AcceptanceRound, Covered } from "../../store/formats/acceptance.ts";
import { SCOPES } from "../../store/formats/content.ts";
import { StateFolder } from "../../store/state_folder.ts";
import { ReviewContext } from "../../review/context.ts";
import type { Base } from "../../snapshot/base.ts";
import { assembleChange, type LiveChange } from "../../snapshot/live_change.ts";
import { Workspace } from "../../snapshot/workspace.ts";
import { baselineFiles, contentId, coverageOf, type Files, withChanges } from "../verdict/content.ts";
import type { AcceptanceStore } from "../verdict/acceptance_store.ts";
import { namedGates } from "../verdict/decide.ts";
import { reconcile } from "./dispositions.ts";
import { inScope } from "../charter/scope.ts";

/** `split` are the paths whose staged version is neither HEAD's nor the one on disk. */
export async function worktreeFiles(workspace: Workspace): Promise<{ files: Files; staged: Files; split: string[] }> {
  const { head, dirty } = await workspace.readWorktree();
  const committed = await listTree(workspace.repository, head);
  return {
    files: withChanges(committed, dirty.map(({ path, disk }) => [path, disk])),
    staged: withChanges(committed, dirty.map(({ path, index }) => [path, index])),
    split: dirty.filter(({ head, index, disk }) => !sameVersion(index, head) && !sameVersion(index, disk)).map((
      { path },
    ) => path),
  };
}

/** One version of the content, laid before the frozen terms. A repair calls for a new hearing. */
export class AcceptanceContext {
  private constructor(
    readonly acceptance: AcceptanceStore,
    readonly desk: ReviewContext,
    readonly covers: Covered,
    private readonly atBaseline: Files,
  ) {}

  /**
   * The engine works in a folder of the acceptance's own, under one name on every branch. So no dismissal, waiver or
   * cached result of the everyday loop is evidence here.
   */
  static async open(acceptance: AcceptanceStore): Promise<AcceptanceContext> {
    const { terms, workspace: { repository, settings } } = acceptance;
    const folder = `${acceptance.folder}/engine`;
    Deno.mkdirSync(folder, PRIVATE_FOLDER);
    const workspace = await Workspace.in(new StateFolder(folder), {
      repository: { ...repository, branch: null },
      settings,
    });
    writeAtomically(`${folder}/config.json`, terms.config);
    const loaded = await loadConfig(repository.root, {
      path: `${folder}/config.json`,
      ruleFiles: [],
      noLocalOverride: true,
    });
    // Whether a file is staged or committed must not decide which gates see it.
    const gates = loaded.values.gates.map((gate): Gate => ({
      ...gate,
      scope: gate.argv[0] === `${BUILTIN_PREFIX}untracked-whitespace` ? gate.scope : "all",
    }));
    // A gate that is someone's evidence must be able to fail.
    for (const gate of gates.filter(({ id }) => namedGates(acceptance).includes(id))) {
      Object.assign(gate, { blocking: true, fail_level: gate.fail_level === "none" ? "error" : gate.fail_level });
    }
    const config = { ...loaded, warnings: [], config: { ...loaded.values, gates } };

    const atBaseline = await baselineFiles(repository, terms.baseline);
    const base: Base = {
      commit: terms.baseline,
      source: "requested",
      ref: null,
      pin: { commit: terms.baseline, fork: null, revision: null },
      warnings: [],
    };
    const reread = async () => {
      const worktree = await workspace.readWorktree();
      const [committed, commitCount] = await Promise.all([
        committedChanges(repository, terms.baseline, worktree.head),
        countCommits(repository, terms.baseline, worktree.head),
      ]);
      return await assembleChange({ base, committed, commitCount }, worktree, { id: DEFAULT_MODE, scopes: SCOPES });
    };
    const live = await reread();
    const covers = await coverageOf(terms, { atBaseline, files: filesOf(live, atBaseline) });
    const isCharter = (path: string) =>
      path === terms.file?.path && !covers.changes.some(([changed]) => changed === path);
    const desk = await ReviewContext.at(workspace, {
      config,
      live,
      reread,
      revision: null,
      loop: undefined,
      last: undefined,
      ended: undefined,
    }, {
      target: null,
      commission: {
        id: acceptance.state.id,
        spec: { name: "charter", text: terms.text },
        reviewers: terms.profile.reviewers.map((reviewer) =>
          typeof reviewer === "string" ? { id: reviewer } : reviewer
        ),
        covers: (path) => inScope(terms.scope, path) && !isCharter(path),
      },
    });
    return new AcceptanceContext(acceptance, desk, covers, atBaseline);
  }

  get content(): string {
    return contentId(this.covers);
  }

  changes(where: "inside" | "outside"): Covered["changes"] {
    return this.covers.changes.filter(([path]) => inScope(this.covers.scope, path) === (where === "inside"));
  }

  /** The round that is about this content, if it has begun. */
  get round(): AcceptanceRound | undefined {
    const last = this.acceptance.state.rounds.at(-1);
    return last?.content === this.content && last.revision === this.acceptance.revision ? last : undefined;
  }

  async hasChanged(): Promise<boolean> {
    const files = filesOf(await this.desk.reread(), this.atBaseline);
    return contentId(await coverageOf(this.acceptance.terms, { atBaseline: this.atBaseline, files })) !== this.content;
  }

  /** Brings the ledger and the registry into step, and stores both. */
  async save(): Promise<void> {
    await this.desk.updateLedger((ledger) => reconcile(this.acceptance, ledger, this.covers.inside));
    this.acceptance.save();
  }
}

function filesOf(live: LiveChange, atBaseline: Files): Files {
  return withChanges(atBaseline, [...live.paths.values()].map(({ path, disk }) => [path, disk]));
}
