// Hands findings to the producer, and sees what it did. Whatever it says, only the next review closes any of them.

import { askAgent } from "../../agent/ask.ts";
import type { AgentClient } from "../../agent/client.ts";
import type { CallError } from "../../agent/driver.ts";
import { canonicalJson } from "../../digest.ts";
import { resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { sameVersion } from "../../git/version.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { changesSince } from "../../snapshot/since.ts";
import { Redactor } from "../../store/redaction.ts";
import { someOf } from "../../wording.ts";
import { rereadSubject, type ReviewContext } from "../context.ts";
import type { Backup } from "./backup.ts";
import { watchGuardedFiles } from "./consent.ts";
import {
  parseProducerReply,
  PRODUCER_REPLY_SCHEMA,
  producerPromptFor,
  type RepairOrder,
  repairPacketFor,
} from "./producer_packet.ts";

const SUMMARY_LENGTH = 4000;

export interface Repair {
  findingIds: string[];
  /** What the producer says that it did, redacted. */
  summary: string;
  /** Whether the subject is now other content, and the files that differ. */
  hasChanged: boolean;
  files: string[];
  needConsent: string[];
  error?: CallError;
}

/** Lets the caller see what happens to the worktree while the producer runs. */
export type AroundFix = <T>(produce: () => Promise<T>) => Promise<T>;

export async function repair(
  context: ReviewContext,
  order: RepairOrder,
  { client, backup, aroundFix = (produce) => produce() }: {
    client: AgentClient;
    backup: Backup;
    aroundFix?: AroundFix;
  },
): Promise<Repair> {
  const { state, live, observation, workspace: { repository } } = context;
  const findingIds = order.findings.map(({ id }) => id);
  const packet = await repairPacketFor(context, order);
  const ask = () =>
    askAgent(client, {
      role: "producer",
      subject: someOf(findingIds),
      prompt: producerPromptFor(packet),
      schema: PRODUCER_REPLY_SCHEMA,
      packet,
      read: parseProducerReply,
    });

  const gitBefore = await gitStateOf(repository, observation.live);
  const { result: answer, worktree, needConsent } = await watchGuardedFiles(
    context,
    () => aroundFix(() => backup.around(ask)),
  );
  let error = "error" in answer ? answer : undefined;
  if (await gitStateOf(repository, worktree) !== gitBefore) {
    error = {
      error: "HEAD, the index or the stash changed while it ran, and a fix must only edit files",
      hint: "Look at git status, git log and git stash list",
    };
  }
  const after = state.target === null ? worktree : await rereadSubject(context);
  const { paths: files } = await changesSince(repository, { base: live.base.commit, content: live.content }, after);
  return {
    findingIds,
    summary: "reply" in answer ? new Redactor(repository.programEnv).text(answer.reply).slice(0, SUMMARY_LENGTH) : "",
    hasChanged: after.id !== live.id,
    files,
    needConsent,
    error: error && { error: `The producer failed. ${error.error}`, hint: error.hint },
  };
}

/** Differs when the branch, HEAD, the index or the stash does. */
async function gitStateOf(repository: Repository, { head, paths }: LiveChange): Promise<string> {
  const staged = [...paths.values()].filter(({ head, index }) => !sameVersion(head, index));
  const refs = await Promise.all([
    repository.git.answer(["symbolic-ref", "--quiet", "HEAD"]),
    resolveCommit(repository, "refs/stash"),
  ]);
  return canonicalJson([head, refs, staged.map(({ path, index }) => [path, index])]);
}
