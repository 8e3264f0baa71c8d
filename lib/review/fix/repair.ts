// Hands findings to the producer, and sees what it did. Whatever it says, only the next review closes any of them.

import type { AgentCheckout } from "../../agent/agent_checkout.ts";
import { askAgent } from "../../agent/ask.ts";
import type { AgentClient } from "../../agent/client.ts";
import type { CallError } from "../../agent/driver.ts";
import { Failure } from "../../failure.ts";
import { blobIdsOf, type Change } from "../../git/version.ts";
import { Redactor } from "../../store/redaction.ts";
import { someOf } from "../../wording.ts";
import { rereadSubject, type ReviewContext } from "../context.ts";
import { applyEdits } from "./apply_edits.ts";
import { Backup } from "./backup.ts";
import { editInCheckout } from "./checkout_edits.ts";
import { guardedBy, guardedGlobs } from "./consent.ts";
import { filteredAmong } from "./filtered_files.ts";
import { dropHeldFix, heldFixOf, holdFix, patchPathOf, savePatch } from "./held_fix.ts";
import { filesNamedBy, pathsLosingWork } from "./lost_work.ts";
import { hasSwitchedWork } from "./other_work.ts";
import {
  parseProducerReply,
  PRODUCER_REPLY_SCHEMA,
  producerPromptFor,
  type RepairOrder,
  type RepairPacket,
  repairPacketFor,
} from "./producer_packet.ts";
import { editInWorktree, filesToGuard } from "./worktree_edits.ts";

const SUMMARY_LENGTH = 4000;

export interface Repair {
  findingIds: string[];
  /** What the producer says that it did, redacted. */
  summary: string;
  /** Whether the fix has made the subject other content, and the files that it changed. */
  hasChanged: boolean;
  files: string[];
  needConsent: string[];
  /** The paths that needed consent, and now have it. */
  approved: string[];
  /** The files in which the fix cannot be merged with what the user has typed. */
  conflicts: string[];
  /** Where the patch of a fix is that has not been applied. */
  patch?: string;
  error?: CallError;
}

/** Lets the caller see what a fix does to the worktree. */
export type AroundFix = <T>(change: () => Promise<T>) => Promise<T>;

type Answer = { reply: string } | CallError;

/** Makes the repairs of one run. They share a backup, so that one --undo takes all of them back. */
export class Repairer {
  readonly #warnings: string[] = [];
  /** The files that changed while a producer ran in the worktree, and that none of its findings named. */
  readonly #unnamed = new Set<string>();
  #backup: Backup | undefined;

  constructor(private readonly client: AgentClient, private readonly aroundFix: AroundFix = (change) => change()) {}

  /** For the result of the whole run. */
  get warnings(): string[] {
    if (this.#unnamed.size === 0) return this.#warnings;
    const typing = `These count as part of the fix, though no finding names them: ${someOf([...this.#unnamed])}. ` +
      `If you typed there meanwhile, --undo takes that back too. To keep the two apart, give the agent "checkout": true`;
    return [...this.#warnings, typing];
  }

  async repair(context: ReviewContext, order: RepairOrder): Promise<Repair> {
    if (await hasSwitchedWork(context)) {
      const switched = context.workspace.repository.branch === null ? "commit" : "branch";
      const problem = `The ${switched} was switched during the review, so nothing is fixed`;
      throw new Failure("stale", problem, "Run this again");
    }
    const packet = await repairPacketFor(context, order, this.client.maxPacketBytes("producer"));
    const findingIds = order.findings.map(({ id }) => id);
    if (this.client.wantsCheckout("producer")) return await this.#repairInCheckout(context, order, packet);

    if (!this.#backup?.coversWorktree) this.#backup = await Backup.create(context.workspace, filesToGuard(context));
    const backup = this.#backup;
    const { result, error, unnamed, ...edited } = await editInWorktree(
      context,
      packet,
      () => this.aroundFix(() => backup.around(() => this.#ask(packet, findingIds))),
    );
    for (const path of unnamed) this.#unnamed.add(path);
    return { ...unapplied(context, findingIds, error ?? result), ...edited, summary: summaryOf(context, result) };
  }

  /**
   * Settles a fix that an earlier run held back. With `approve` it is applied. Without, it stops the run for as long
   * as the content stays the same.
   */
  async resumeHeld(context: ReviewContext, { approve }: { approve: boolean }): Promise<Repair | undefined> {
    const { workspace, observation } = context;
    const held = heldFixOf(workspace);
    if (!held) return undefined;
    const patch = patchPathOf(workspace);
    const repair = unapplied(context, held.findings, { reply: held.summary });
    if (!approve && held.snapshot_id === observation.live.id) {
      return { ...repair, needConsent: held.need_consent, patch };
    }
    if (!approve) {
      dropHeldFix(workspace);
      this.#warnings.push(`The content has changed, so the fix that awaited consent is dropped. It is in ${patch}`);
      return undefined;
    }
    const needed = new Set(blobIdsOf(held.edits));
    if ((await workspace.objects.sizes([...needed])).size < needed.size) {
      dropHeldFix(workspace);
      throw new Failure("broken", "The files of that fix are no longer stored", `Take it from ${patch} with git apply`);
    }
    const applied = await this.#apply(context, held.edits, { ...repair, approved: held.need_consent });
    dropHeldFix(workspace);
    return applied;
  }

  async #repairInCheckout(context: ReviewContext, order: RepairOrder, packet: RepairPacket): Promise<Repair> {
    const { workspace, observation } = context;
    const findingIds = order.findings.map(({ id }) => id);
    const produce = (checkout: AgentCheckout) => this.#ask(packet, findingIds, checkout);
    const agent = this.client.agentFor("producer");
    const { result, edits, ignored, unseen } = await editInCheckout(context, agent, produce);
    if (ignored.length > 0) this.#warnings.push(`Left out of the fix, because git ignores them: ${someOf(ignored)}`);
    const repair = unapplied(context, findingIds, result);
    // A producer that failed may have stopped half-way through an edit.
    if (repair.error || edits.length === 0) return repair;
    // On another branch or commit the fix would land in other work, however cleanly it merges.
    if (await hasSwitchedWork(context)) {
      return await inConflict(context, edits, { ...repair, conflicts: edits.map(({ path }) => path) });
    }
    const misread = describeMisread({ filtered: await filteredAmong(workspace, edits), unseen });
    if (misread) {
      await savePatch(workspace, edits);
      const error = `The fix is not applied, because ${misread}. Its patch is ${patchPathOf(workspace)}`;
      return { ...repair, error: { error, hint: "Edit those files by hand, and take the rest from the patch" } };
    }

    const needConsent = await pathsNeedingConsent(context, edits, { order, packet });
    if (needConsent.length === 0) return await this.#apply(context, edits, repair);
    await holdFix(workspace, {
      schema: 1,
      branch: workspace.repository.branch,
      snapshot_id: (await observation.reread()).id,
      findings: findingIds,
      summary: repair.summary,
      need_consent: needConsent,
      edits,
    });
    return { ...repair, needConsent, patch: patchPathOf(workspace) };
  }

  async #apply(context: ReviewContext, edits: readonly Change[], repair: Repair): Promise<Repair> {
    const { files, conflicts, backup } = await this.aroundFix(() => applyEdits(context.workspace, edits, this.#backup));
    this.#backup = backup;
    if (conflicts.length > 0) return await inConflict(context, edits, { ...repair, conflicts });
    return { ...repair, hasChanged: (await rereadSubject(context)).id !== context.live.id, files };
  }

  #ask(packet: RepairPacket, findingIds: readonly string[], checkout?: AgentCheckout): Promise<Answer> {
    return askAgent(this.client, {
      role: "producer",
      subject: someOf(findingIds),
      prompt: producerPromptFor(packet),
      schema: PRODUCER_REPLY_SCHEMA,
      packet,
      root: checkout?.root,
      withheld: checkout?.withheld,
      read: parseProducerReply,
    });
  }
}

/** Undefined when the producer saw each file that it edited as the worktree has it. */
function describeMisread({ filtered, unseen }: { filtered: string[]; unseen: string[] }): string | undefined {
  if (filtered.length > 0) {
    return "it edits files that go through a git filter, of which the producer saw only the stored form: " +
      someOf(filtered);
  }
  if (unseen.length === 0) return undefined;
  return `it replaces files that the producer was not shown, since they could configure it: ${someOf(unseen)}`;
}

async function inConflict({ workspace }: ReviewContext, edits: readonly Change[], repair: Repair): Promise<Repair> {
  await savePatch(workspace, edits);
  return { ...repair, approved: [], patch: patchPathOf(workspace) };
}

/** A repair that has changed nothing yet. */
function unapplied(context: ReviewContext, findingIds: string[], answer: Answer): Repair {
  return {
    findingIds,
    summary: summaryOf(context, answer),
    hasChanged: false,
    files: [],
    needConsent: [],
    approved: [],
    conflicts: [],
    error: "error" in answer ? { error: `The producer failed. ${answer.error}`, hint: answer.hint } : undefined,
  };
}

function summaryOf({ workspace }: ReviewContext, answer: Answer): string {
  if (!("reply" in answer)) return "";
  return new Redactor(workspace.repository.programEnv).text(answer.reply).slice(0, SUMMARY_LENGTH);
}

async function pathsNeedingConsent(
  context: ReviewContext,
  edits: readonly Change[],
  { order, packet }: { order: RepairOrder; packet: RepairPacket },
): Promise<string[]> {
  const { workspace, observation: { live }, reviewerSet: { ruleSources } } = context;
  const isGuarded = guardedBy(guardedGlobs(context));
  const guarded = edits.map(({ path }) => path).filter((path) =>
    isGuarded(path) || ruleSources.includes(path) || order.isInScope?.(path) === false
  );
  const named = filesNamedBy(packet, live);
  const lost = await pathsLosingWork(workspace.objects, edits, { live, isApplied: false, named });
  return [...new Set([...guarded, ...lost])].sort();
}
