// The two inputs of every status besides the subject: what is known, and by which rules it is judged.

import type { PathMatcher } from "../config/glob.ts";
import type { GateStatus } from "../gate/gate_status.ts";
import type { Fact } from "../store/formats/evidence.ts";
import type { FindingSeverity } from "../store/formats/finding.ts";

/** A fact with its position in the repository's evidence. A later fact has a higher number. */
export type Numbered<F extends Fact = Fact> = F & { number: number };

export interface Evidence {
  /** Oldest first. Facts that have nothing to do with the subject may be left out. */
  facts: readonly Numbered[];
  /** The facts that a damaged, later one may have contradicted. They can no longer speak for the content. */
  doubted: ReadonlySet<number>;
  /** The number of the newest damaged fact that could be about the subject, or 0. */
  newestLost: number;
  /** The highest number that a finding has had, on any branch. */
  lastFindingNumber: number;
  /** The `versionKey` of files that belong to another branch. A finding on one does not follow a rewrite of its lines. */
  onOtherBranches?: ReadonlySet<string>;
}

export interface ReviewerPolicy {
  id: string;
  /** A hash of everything that it judges by. A reading counts only under the same one. */
  basis: string;
  covers: PathMatcher;
  /** It judges whether the change is complete, so a part of what it has read is not thereby read. */
  judgesWhole?: boolean;
  /** What its readings record of the config, for `verify --require`. */
  judgedUnder?: { definitions: Record<string, string>; local_override: boolean };
}

/** Whose word it is, when it came through `submit`, was typed by a person, or follows from a fixed rule. */
export const SELF = "self";
export const PERSON = "person";
export const CODE = "code";

export const EVALUATOR = "evaluator";

export interface Policy {
  /** The name of the worktree's state folder. A gate's results hold only there. */
  worktree: string;
  /** The loop's id, or the acceptance's. Null when no loop runs. */
  loop: string | null;
  blockAt: FindingSeverity;
  /** The first one also answers for findings whose own reviewer has left. */
  reviewers: readonly ReviewerPolicy[];
  /** The subject's generated files, which no reviewer has to read. */
  generated?: ReadonlySet<string>;
  /** Whether the word of this agent, or of `SELF`, counts in this role. */
  counts(role: "reviewer" | "owner" | "evaluator", by: string): boolean;
  /** Only readings with a higher number count. */
  readAfter: number;
  /** Set in an acceptance, where only its owner, its evaluator or a person's disposition closes a finding. */
  acceptance: { id: string; inScope: PathMatcher } | null;
}

/** What a status is computed from. A gate's outcome comes from its loop, since it also depends on what is installed. */
export interface EvidenceWithGates extends Evidence {
  /** Each gate that the policy requires for the subject. */
  gates: readonly GateStatus[];
}
