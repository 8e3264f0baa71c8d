// A subject whose content is in git's object stores.
//
// The rules that judge a subject are plain functions with no I/O, and nobody knows beforehand which files they will ask
// for. So `evaluate` runs such a function, notes what it asked for and did not get, fetches all of that with a few git
// processes, and runs it again. Only a run that lacked nothing counts.

import { BlobContents } from "../git/blob_contents.ts";
import { type Hunk, hunksBetween, type VersionPair } from "../git/hunks.ts";
import type { ObjectStore } from "../git/object_store.ts";
import { findRenames } from "../git/renames.ts";
import { FOLDER_MODE, lookUpInTree } from "../git/tree_lookup.ts";
import { isBlob, type Version } from "../git/version.ts";
import type { ContentItem } from "../store/formats/content.ts";
import type { LiveChange } from "./live_change.ts";
import type { Subject } from "./subject.ts";

export type SubjectValue = Pick<Subject, "id" | "base" | "target" | "changes">;

export function subjectValueOf(live: LiveChange, target: string | null = null): SubjectValue {
  return { id: live.id, base: live.base.commit, target, changes: live.content };
}

/** Answers that were fetched, and the questions that have none yet. */
class Answers<Question, Answer> {
  readonly #known = new Map<string, Answer | undefined>();
  readonly #wanted = new Map<string, Question>();

  constructor(private readonly fetch: (questions: Question[]) => Promise<(Answer | undefined)[]>) {}

  get(key: string, question: Question): Answer | undefined {
    if (!this.#known.has(key)) this.#wanted.set(key, question);
    return this.#known.get(key);
  }

  get areLacking(): boolean {
    return this.#wanted.size > 0;
  }

  forgetWanted(): void {
    this.#wanted.clear();
  }

  async fetchWanted(): Promise<void> {
    const wanted = [...this.#wanted];
    const answers = await this.fetch(wanted.map(([, question]) => question));
    for (const [position, [key]] of wanted.entries()) this.#known.set(key, answers[position]);
  }
}

export class GitSubject {
  readonly #subject: Subject;
  readonly #baseEntries: Answers<string, Version>;
  readonly #renames: Answers<Version, string>;
  readonly #lines: Answers<Version, string[]>;
  readonly #rawLines: Answers<Version, string[]>;
  readonly #hunks: Answers<VersionPair, Hunk[]>;
  readonly #knownPaths: readonly ContentItem[];

  /** `around` supplies the files outside a target, since a reviewer may point at those too. */
  constructor(private readonly objects: ObjectStore, readonly value: SubjectValue, around: SubjectValue = value) {
    const changes = new Map(value.changes.map((change) => [change.path, change]));
    const changesAround = around === value ? changes : new Map(around.changes.map((change) => [change.path, change]));
    this.#baseEntries = new Answers(async (paths) => {
      const entries = await lookUpInTree(objects.repository, around.base, paths);
      return paths.map((path) => entries.get(path));
    });
    this.#renames = new Answers((gone) => this.#findRenames(gone));
    this.#lines = new Answers((versions) => this.#readLines(versions));
    this.#rawLines = new Answers((versions) => this.#readLines(versions, { isRaw: true }));
    this.#hunks = new Answers((pairs) => this.#findHunks(pairs));
    this.#knownPaths = around === value ? value.changes : [...value.changes, ...around.changes];

    this.#subject = {
      ...value,
      changeOf: (path) => changes.get(path),
      versionAt: (path) => {
        const change = changes.get(path) ?? changesAround.get(path);
        if (change) return change.to;
        const entry = this.#baseEntries.get(path, path);
        return entry && entry.mode !== FOLDER_MODE ? entry : null;
      },
      hasFolder: (path) => this.#baseEntries.get(path, path)?.mode === FOLDER_MODE || holdsFileUnder(around, path),
      renamedTo: (_path, version) => this.#renames.get(version.oid, version),
      lines: (version) => isBlob(version) ? this.#lines.get(version.oid, version) : undefined,
      rawLines: (version) => isBlob(version) ? this.#rawLines.get(version.oid, version) : undefined,
      hunks: (from, to) => this.#hunks.get(`${keyOf(from)} ${keyOf(to)}`, [from, to]),
    };
  }

  /** `rule` must have no effects, because it may run several times. */
  async evaluate<T>(rule: (subject: Subject) => T): Promise<T> {
    // Each kind of answer decides which questions of the next kind are worth asking, so one kind is fetched at a time.
    const kinds = [this.#baseEntries, this.#renames, this.#lines, this.#rawLines, this.#hunks];
    for (;;) {
      for (const answers of kinds) answers.forgetWanted();
      let result: { value: T } | { error: unknown };
      try {
        result = { value: rule(this.#subject) };
      } catch (error) {
        result = { error };
      }
      const lacking = kinds.find((answers) => answers.areLacking);
      if (lacking) await lacking.fetchWanted();
      else if ("value" in result) return result.value;
      else throw result.error;
    }
  }

  async #findRenames(gone: readonly Version[]): Promise<(string | undefined)[]> {
    const changed = this.value.changes.flatMap(({ path, to }) => to ? [{ path, to }] : []);
    const added = changed.map(({ to }) => to);
    const contents = await this.#contentsOf([...gone, ...added]);
    const asText = (version: Version) => contents.comparable(version);
    const positions = await findRenames(this.objects, gone.map(asText), added.map(asText));
    return positions.map((position) => position === undefined ? undefined : changed[position]?.path);
  }

  async #findHunks(pairs: readonly VersionPair[]): Promise<(Hunk[] | undefined)[]> {
    const contents = await this.#contentsOf(pairs.flat());
    return hunksBetween(this.objects, pairs.map(([from, to]) => [contents.comparable(from), contents.comparable(to)]));
  }

  async #readLines(versions: readonly Version[], { isRaw } = { isRaw: false }): Promise<(string[] | undefined)[]> {
    const contents = await this.#contentsOf(versions);
    const texts = isRaw ? versions : versions.map((version) => contents.comparable(version));
    const readable = texts.filter((version) => isBlob(version) && contents.get(version)?.kind !== "too-large");
    const blobs = await this.objects.readBlobs(readable.map(({ oid }) => oid));
    return texts.map(({ oid }) => {
      const bytes = blobs.get(oid);
      return bytes && splitLines(new TextDecoder().decode(bytes));
    });
  }

  #contentsOf(versions: readonly (Version | null)[]): Promise<BlobContents> {
    return BlobContents.of(this.objects, versions, this.#knownPaths);
  }
}

function keyOf(version: Version | null): string {
  return version ? version.oid + (version.fingerprint ?? "") : "";
}

function holdsFileUnder({ changes }: Pick<Subject, "changes">, folder: string): boolean {
  return changes.some(({ path, to }: ContentItem) => to && path.startsWith(`${folder}/`));
}

/** Line ends are no part of a line, so a file that is saved with other ones keeps its findings and dismissals. */
function splitLines(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}
