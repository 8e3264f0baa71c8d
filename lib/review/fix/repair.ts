import type { AgentClient } from "../../agent/client.ts";
import { type CallError, TRY_AGAIN } from "../../agent/driver.ts";
import { canonicalJson } from "../../digest.ts";
import { exists } from "../../disk.ts";
import type { GateRunSummary } from "../../gate/run_all.ts";
import { resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { sameVersion } from "../../git/version.ts";
import type { Finding } from "../../store/formats/ledger.ts";
import { Redactor } from "../../store/redaction.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { changesSince } from "../../snapshot/since.ts";
import { someOf } from "../../wording.ts";
import type { Backup } from "./backup.ts";
import { guardedEdits, guardedGlobs, noteBeforeFix } from "./consent.ts";
import type { ReviewContext } from "../context.ts";
import { gateOf, isWholeGate } from "../../evidence/gate_findings.ts";
import { type PreviousFinding, previousFinding } from "../packets/plan.ts";
import { producerPromptFor, type RepairPacket } from "../packets/prompt.ts";
import { InvalidReply, parseProducerReply, PRODUCER_REPLY_SCHEMA } from "../packets/reply.ts";
import type { Document } from "../reviewers.ts";
import { beginRound } from "../rounds.ts";

/** More than this crowds the prompt; the rest wait for the next round. */
const FINDINGS_PER_REPAIR = 200;

export interface Repair {
  /** The subject afterwards. */
  after: LiveChange;
  error?: CallError;
  needConsent: string[];
}

/** Lets the caller see what happens to the worktree while the producer runs. */
export type AroundFix = <T>(produce: () => Promise<T>) => Promise<T>;

export type Repairable = Pick<
  Finding,
  keyof Omit<PreviousFinding, "code" | "dismissed_because"> | "source" | "suggestion" | "rule" | "dismissed"
>;

export interface RepairOptions {
  client: AgentClient;
  backup: Backup;
  check: GateRunSummary | undefined;
  aroundFix?: AroundFix;
  /** Besides the reviewers' own. */
  requirements?: Document[];
}

/** Hands findings to the producer. Whatever it says, only the next review closes any of them. */
export async function repair(
  desk: ReviewContext,
  toFix: readonly Repairable[],
  { client, backup, check, aroundFix = (produce) => produce(), requirements = [] }: RepairOptions,
): Promise<Repair> {
  const { state, live, observation, workspace: { repository } } = desk;
  const ids = toFix.map(({ id }) => id);
  const packet = packetFor(desk, toFix.slice(0, FINDINGS_PER_REPAIR), check);
  packet.requirements.push(...requirements);
  const round = await beginRound(desk);
  const [before, refsBefore] = await Promise.all([noteBeforeFix(desk), branchAndStash(repository)]);
  state.before_fix = before;
  await desk.save();

  const call = { role: "producer", prompt: producerPromptFor(packet), schema: PRODUCER_REPLY_SCHEMA, packet } as const;
  const answer = await aroundFix(() => backup.around(() => client.call(call, someOf(ids))));
  const worktree = await observation.reread();
  const after = state.target === null ? worktree : await desk.reread();
  const needConsent = await guardedEdits(repository, before, worktree);
  state.before_fix = needConsent.length > 0 ? { ...before, touched: needConsent } : null;

  let error = "error" in answer ? answer : undefined;
  let summary = "";
  try {
    if ("reply" in answer) {
      summary = new Redactor(repository.programEnv).text(parseProducerReply(answer.reply)).slice(0, 4000);
    }
  } catch (thrown) {
    if (!(thrown instanceof InvalidReply)) throw thrown;
    error = { error: `Its reply is invalid: ${thrown.message}`, hint: TRY_AGAIN };
  }
  if (stages(worktree) !== stages(observation.live) || await branchAndStash(repository) !== refsBefore) {
    error = {
      error: "HEAD, the index or the stash changed while it ran, and a fix must only edit files",
      hint: "Look at git status, git log and git stash list",
    };
  }
  const { paths: files } = await changesSince(repository, { base: live.base.commit, content: live.content }, after);
  if (!error && after.id === live.id) round.given_up.push(...ids);
  if (!error || files.length > 0) state.fixes.push({ at: new Date().toISOString(), summary, findings: ids, files });
  await desk.save();
  return { after, needConsent, error: error && { error: `The producer failed. ${error.error}`, hint: error.hint } };
}

async function branchAndStash(repository: Repository): Promise<string> {
  const branch = repository.git.answer(["symbolic-ref", "--quiet", "HEAD"]);
  return canonicalJson(await Promise.all([branch, resolveCommit(repository, "refs/stash")]));
}

function stages({ head, paths }: LiveChange): string {
  return canonicalJson([
    head,
    [...paths.values()].flatMap(({ path, head, index }) => sameVersion(head, index) ? [] : [[path, index]]),
  ]);
}

function packetFor(
  desk: ReviewContext,
  findings: readonly Repairable[],
  check: GateRunSummary | undefined,
): RepairPacket {
  const { live, panel, workspace } = desk;
  const ledger = desk.readLedger();
  const outputOf = (finding: Repairable) =>
    isWholeGate(finding) ? check?.runs.find(({ gate }) => gate.id === gateOf(finding))?.result.output_tail : undefined;
  const documents = new Map(
    panel.reviewers.flatMap(({ id, requirements }) => id.startsWith("reviewer:") ? [] : requirements).map((
      document,
    ) => [document.name, document]),
  );
  return {
    snapshot_id: live.id,
    findings: findings.map((finding) => ({
      ...previousFinding(finding, ledger),
      source: finding.source,
      suggestion: finding.suggestion,
      output: outputOf(finding),
    })),
    requirements: [...documents.values()],
    needs_consent: [
      ...panel.ruleSources.filter((path) => exists(`${workspace.repository.root}/${path}`)),
      ...guardedGlobs(desk),
    ],
  };
}
