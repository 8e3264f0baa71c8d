import { namesIn } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { isAncestor, resolveCommit } from "../../git/history.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "../../store/files.ts";
import {
  type Acceptance,
  AcceptanceSchema,
  type Terms,
  type Verdict,
  VerdictSchema,
} from "../../store/formats/acceptance.ts";
import { Redactor } from "../../store/redaction.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { shellWord } from "../../wording.ts";
import { contentId } from "./content.ts";
import { verdictPage } from "./page.ts";

/** One stored acceptance. Whoever changes it holds the worktree's review lock. */
export class AcceptanceStore {
  constructor(readonly workspace: Workspace, readonly state: Acceptance) {}

  /** This worktree's, newest first. */
  static all(workspace: Workspace): AcceptanceStore[] {
    const parent = `${workspace.loops.folder.path}/accept`;
    return namesIn(parent).reverse().filter((id) => namesIn(`${parent}/${id}`).includes("acceptance.json")).map(
      (id) => {
        const hint = `Restore it, or give that acceptance up with: rm -r ${shellWord(`${parent}/${id}`)}`;
        return new AcceptanceStore(
          workspace,
          readRecord(`${parent}/${id}/acceptance.json`, AcceptanceSchema, {
            what: "record of acceptance",
            kind: "broken",
            hint,
          }),
        );
      },
    );
  }

  /** This branch's, or else that of the work which this branch carries on. */
  static async current(workspace: Workspace): Promise<AcceptanceStore | undefined> {
    const { repository } = workspace;
    const all = AcceptanceStore.all(workspace);
    const own = all.find(({ state }) => state.branch === repository.branch);
    const [latest] = all;
    if (own || !latest) return own;
    const { head } = latest.state;
    const carriesOn = !head ||
      (repository.head && await resolveCommit(repository, head) && await isAncestor(repository, head, repository.head));
    return carriesOn ? latest : undefined;
  }

  static async require(workspace: Workspace): Promise<AcceptanceStore> {
    const acceptance = await AcceptanceStore.current(workspace);
    if (!acceptance) throw new Failure("broken", "No charter is frozen for this branch", "rereview accept init");
    return acceptance;
  }

  get folder(): string {
    return `${this.workspace.loops.folder.path}/accept/${this.state.id}`;
  }

  get terms(): Terms {
    return this.state.revisions.at(-1)!;
  }

  get revision(): number {
    return this.state.revisions.length;
  }

  get roundsUsed(): number {
    return this.state.rounds.filter(({ counts, free }) => counts && !free).length;
  }

  redact(text: string): string {
    return new Redactor(this.workspace.repository.programEnv).text(text).slice(0, 4000);
  }

  note(event: string, detail: string): void {
    this.state.history.push({ at: new Date().toISOString(), event, detail: this.redact(detail) });
  }

  save(): void {
    const { branch, head } = this.workspace.repository;
    Deno.mkdirSync(`${this.folder}/verdicts`, PRIVATE_FOLDER);
    writeAtomically(`${this.folder}/acceptance.json`, formatJson(Object.assign(this.state, { branch, head })));
  }

  pathsOf({ number }: Pick<Verdict, "number">): { json_path: string; page_path: string } {
    const stem = `${this.folder}/verdicts/${String(number).padStart(4, "0")}`;
    return { json_path: `${stem}.json`, page_path: `${stem}.md` };
  }

  /** Those given under the present revision of the charter, newest first. */
  verdicts(): Verdict[] {
    const found: Verdict[] = [];
    for (let number = this.state.verdicts; number > 0; number--) {
      const hint = `Restore it, or give that acceptance up with: rm -r ${shellWord(this.folder)}`;
      const verdict = readRecord(this.pathsOf({ number }).json_path, VerdictSchema, {
        what: "verdict",
        kind: "broken",
        hint,
      });
      if (verdict.charter.revision !== this.revision) break;
      found.push(verdict);
    }
    return found;
  }

  /** A PASS must not stand for content that a finding has since been confirmed in. */
  withdrawPasses(findingId: string, isAffected: (pass: Verdict) => boolean): void {
    const verdicts = this.verdicts();
    const standing = verdicts.filter((verdict, at) =>
      verdicts.findIndex(({ covers }) => contentId(covers) === contentId(verdict.covers)) === at
    );
    for (const pass of standing.filter((verdict) => verdict.verdict === "PASS" && isAffected(verdict)).reverse()) {
      this.give({
        ...pass,
        verdict: "BLOCKED",
        blocker: "overruled",
        reason: `${findingId} has been confirmed since the PASS`,
        next: "rereview accept resume",
      });
    }
  }

  /** Appends a verdict, unless it only repeats the last. */
  give(ruling: Omit<Verdict, "number" | "at">): Verdict {
    const [last] = this.verdicts();
    const gist = (verdict: Omit<Verdict, "number" | "at">) =>
      formatJson({ ...verdict, number: 0, at: "", gates: verdict.gates.map(({ id, outcome }) => [id, outcome]) });
    if (last && gist(last) === gist(ruling)) {
      this.save();
      return last;
    }
    const verdict: Verdict = { ...ruling, number: this.state.verdicts + 1, at: new Date().toISOString() };
    const { json_path, page_path } = this.pathsOf(verdict);
    Deno.mkdirSync(`${this.folder}/verdicts`, PRIVATE_FOLDER);
    writeAtomically(json_path, formatJson(verdict));
    writeAtomically(page_path, verdictPage(verdict));
    this.state.verdicts++;
    this.note(verdict.verdict, verdict.reason);
    this.save();
    return verdict;
  }
}
