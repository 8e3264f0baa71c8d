// One stored acceptance, and the verdicts that it has given. They lie beside the repository's evidence, so every
// worktree sees them. Whoever changes an acceptance holds the review lock of the worktree that has its branch.

import { namesIn } from "../../disk.ts";
import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { formatJson, PRIVATE_FOLDER, writeAtomically } from "../../store/files.ts";
import {
  type Acceptance,
  AcceptanceSchema,
  type Terms,
  type Verdict,
  VerdictSchema,
} from "../../store/formats/acceptance.ts";
import { readMirrored, writeMirrored } from "../../store/mirrored_file.ts";
import { Redactor } from "../../store/redaction.ts";
import { verdictPage } from "./page.ts";

const TEXT_LENGTH = 4000;

export type NewVerdict = Omit<Verdict, "number" | "at">;

export class AcceptanceStore {
  constructor(readonly evidence: EvidenceStore, readonly state: Acceptance) {}

  /** The repository's, newest first. One that cannot be read is left out, with a warning in `evidence`. */
  static all(evidence: EvidenceStore): AcceptanceStore[] {
    const parent = `${evidence.path}/accept`;
    return namesIn(parent).reverse().flatMap((id) => {
      const stored = readMirrored(`${parent}/${id}/acceptance.json`, AcceptanceSchema, "record of acceptance");
      if (stored.found === "damage") evidence.warn(`${stored.problem}. Its charter has to be frozen again`);
      return stored.found === "value" ? [new AcceptanceStore(evidence, stored.value)] : [];
    });
  }

  get workspace(): Workspace {
    return this.evidence.workspace;
  }

  get folder(): string {
    return `${this.evidence.path}/accept/${this.state.id}`;
  }

  get terms(): Terms {
    const terms = this.state.revisions.at(-1);
    if (!terms) throw new Error("An acceptance has no terms");
    return terms;
  }

  get revision(): number {
    return this.state.revisions.length;
  }

  get roundsUsed(): number {
    return this.state.rounds.filter(({ counts, free }) => counts && !free).length;
  }

  redact(text: string): string {
    return new Redactor(this.workspace.repository.programEnv).text(text).slice(0, TEXT_LENGTH);
  }

  note(event: string, detail: string): void {
    this.state.history.push({ at: new Date().toISOString(), event, detail: this.redact(detail) });
  }

  save(): void {
    this.evidence.create();
    Deno.mkdirSync(`${this.folder}/verdicts`, PRIVATE_FOLDER);
    writeMirrored(`${this.folder}/acceptance.json`, formatJson(this.state), { durable: true });
  }

  pathsOf({ number }: Pick<Verdict, "number">): { json_path: string; page_path: string } {
    const stem = `${this.folder}/verdicts/${String(number).padStart(4, "0")}`;
    return { json_path: `${stem}.json`, page_path: `${stem}.md` };
  }

  /** Those given under the present revision of the charter, newest first. */
  verdicts(): Verdict[] {
    const found: Verdict[] = [];
    for (let number = this.state.verdicts; number > 0; number--) {
      const { json_path } = this.pathsOf({ number });
      const stored = readMirrored(json_path, VerdictSchema, "verdict");
      // A verdict that is lost may have taken an earlier PASS back, so none from before it counts.
      if (stored.found !== "value") {
        if (found.length === 0) {
          this.evidence.warn(`${json_path} is damaged or missing, so the work has to be judged again`);
        }
        break;
      }
      if (stored.value.charter.revision !== this.revision) break;
      found.push(stored.value);
    }
    return found;
  }

  /** The last verdict, if the charter has been amended since. */
  verdictBeforeAmendment(): Verdict | undefined {
    if (this.state.verdicts === 0) return undefined;
    const stored = readMirrored(this.pathsOf({ number: this.state.verdicts }).json_path, VerdictSchema, "verdict");
    return stored.found === "value" && stored.value.charter.revision < this.revision ? stored.value : undefined;
  }

  /** Appends a verdict, unless it only repeats the last. */
  addVerdict(given: NewVerdict): Verdict {
    const [last] = this.verdicts();
    if (last && gistOf(last) === gistOf(given)) {
      this.save();
      return last;
    }
    const verdict: Verdict = { ...given, number: this.state.verdicts + 1, at: new Date().toISOString() };
    const { json_path, page_path } = this.pathsOf(verdict);
    Deno.mkdirSync(`${this.folder}/verdicts`, PRIVATE_FOLDER);
    writeMirrored(json_path, formatJson(verdict), { durable: true });
    writeAtomically(page_path, verdictPage(verdict, this.workspace.repository.root));
    this.state.verdicts++;
    this.note(verdict.verdict, verdict.reason);
    this.save();
    return verdict;
  }
}

/** A verdict without what differs from one run to the next. */
function gistOf(verdict: NewVerdict): string {
  return formatJson({ ...verdict, number: 0, at: "", gates: verdict.gates.map(({ id, outcome }) => [id, outcome]) });
}
