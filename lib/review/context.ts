import type { LoadedConfig } from "../config/load.ts";
import { inspectPath } from "../disk.ts";
import type { ReviewState } from "../store/formats/review_state.ts";
import { warningsOf } from "../snapshot/describe.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { type ChangeRequest, type Observation, observe } from "../snapshot/observe.ts";
import { recordPass } from "../snapshot/pass.ts";
import { Slicer } from "../snapshot/slices.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { someOf } from "../wording.ts";
import { Ledger, type LedgerView, viewOf } from "../evidence/ledger.ts";
import { reopenReturned } from "./reviewer_findings.ts";
import { assemblePanel, type ReviewerOverrides, type ReviewerSet } from "./reviewers.ts";
import { loadState, saveState } from "./state.ts";
import { readTarget } from "./target.ts";

export interface SubjectRequest extends ChangeRequest {
  /** Root-relative. Null for the change. */
  target: string | null;
  /** Absolute; null to drop the loop's spec, undefined to keep it. */
  spec?: string | null;
  restart?: boolean;
  /** Take no pass, and store nothing. */
  readOnly?: boolean;
}

/** Everything about one version of the subject under review. A fix calls for a new desk. */
export class ReviewContext {
  readonly slicer: Slicer;
  readonly warnings: string[];

  private constructor(
    readonly workspace: Workspace,
    readonly observation: Observation,
    /** The change, or the target presented as one. */
    readonly live: LiveChange,
    readonly state: ReviewState,
    readonly panel: ReviewerSet,
  ) {
    this.slicer = new Slicer(this.config.values.slices);
    const edited = this.editedRules;
    this.warnings = [
      ...state.target === null ? warningsOf(observation) : [...this.config.warnings, ...live.warnings],
      ...panel.warnings,
      ...edited.length ? [`This change edits the rules or gate config that it is judged by: ${someOf(edited)}`] : [],
    ];
  }

  static async open(workspace: Workspace, request: SubjectRequest): Promise<ReviewContext> {
    const { loops } = workspace;
    const { target, readOnly } = request;
    const observation = await loops.folder.locked(async (): Promise<Observation> => {
      const seen = await observe(workspace, request, { loop: request.restart ? undefined : loops.readLoop() });
      const { live, last, config } = seen;
      const isTaken = last?.snapshot_id === live.id && last.config_hash === config.hash && last.mode === live.mode.id;
      if (readOnly || target !== null || isTaken || (live.content.length === 0 && !seen.loop && !request.restart)) {
        return seen;
      }
      const { loop } = await recordPass(workspace, seen, { config: request.config });
      return { ...seen, loop, last: loops.readRun(loop.last_run) };
    });
    const desk = await ReviewContext.at(workspace, observation, request);
    if (readOnly) return desk;
    await Ledger.adoptOrphans(desk.#view);
    await desk.updateLedger(reopenReturned);
    return desk;
  }

  /** A desk for what was just observed. It stores nothing. */
  static async at(
    workspace: Workspace,
    observation: Observation,
    request: Pick<SubjectRequest, "target" | "spec" | "restart"> & { commission?: ReviewerOverrides },
  ): Promise<ReviewContext> {
    const { loops, repository } = workspace;
    const { target, commission } = request;
    const live = target === null ? observation.live : await readTarget(workspace, target, observation.live);
    // A target has no base to end its loop, so it has one loop for good, which `restart` only empties.
    const state = await loadState(loops, {
      target,
      loop: target === null ? commission?.id ?? observation.loop?.id ?? "" : request.restart ? "" : "target",
    });
    if (target !== null) state.loop = "target";
    if (request.spec !== undefined) state.spec = request.spec;
    const paths = live.content.map(({ path }) => path);
    const panel = await assemblePanel({
      root: repository.root,
      config: observation.config,
      paths,
      specPath: state.spec,
      isTarget: target !== null,
      commission,
    });
    return new ReviewContext(workspace, observation, live, state, panel);
  }

  get config(): LoadedConfig {
    return this.observation.config;
  }

  get isEmpty(): boolean {
    const { live: { content }, state, workspace } = this;
    const isBlank = (path: string) => inspectPath(`${workspace.repository.root}/${path}`)?.size === 0;
    return state.target === null ? content.length === 0 : content.every(({ path }) => isBlank(path));
  }

  get editedRules(): string[] {
    const sources = new Set(this.panel.ruleSources.filter((path) => path !== this.panel.spec?.name));
    return this.state.target === null
      ? this.live.content.map(({ path }) => path).filter((path) => sources.has(path))
      : [];
  }

  get #view(): LedgerView {
    const { workspace, observation, live, state: { loop, target } } = this;
    return { ...viewOf(workspace, observation), live, loop: loop || undefined, target };
  }

  readLedger(): Ledger {
    return new Ledger(this.#view);
  }

  updateLedger<T>(change: (ledger: Ledger) => T): Promise<T> {
    return Ledger.update(this.#view, change);
  }

  save(): Promise<void> {
    return saveState(this.workspace.loops, this.state);
  }

  /** The subject as it is now, which may no longer be `live`. */
  reread(): Promise<LiveChange> {
    const { target } = this.state;
    return target === null ? this.observation.reread() : readTarget(this.workspace, target, this.observation.live);
  }
}
