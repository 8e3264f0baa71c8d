// Follows every line through the edits of one commit's files: which lines agents wrote, and which of them were corrected.

import { sameVersion } from "../../git/version.ts";
import type { Edit, FileHistory } from "../../store/formats/chain.ts";
import type { Correction, Stage } from "../../store/formats/corrected_lines.ts";
import { isByAgent, versionsOf } from "./file_history.ts";
import { type ChangedLine, type EditHunk, hasWords, keyOf, lostRuns, matchEdit, matchReworded } from "./match_edit.ts";
import { lineText, type WeaveLine } from "./weave.ts";

/** How much of a correction is kept to be shown. */
const LINES_KEPT = 200;
const LINE_LENGTH = 500;

export interface WovenFile {
  file: FileHistory;
  /** A file has none if it is not text. */
  weave: WeaveLine[] | undefined;
}

interface WovenEdit {
  path: string;
  file: FileHistory;
  weave: WeaveLine[];
  version: number;
  edit: Edit;
}

export interface TracedCorrection extends Pick<Correction, "path" | "stage" | "before" | "after"> {
  edit: Edit;
}

export function shownLines(lines: readonly WeaveLine[]): string[] {
  return lines.slice(0, LINES_KEPT).map((line) => lineText(line).replace(/\r?\n$/, "").slice(0, LINE_LENGTH));
}

/** The texts of a correction. */
export function beforeAndAfter(
  lost: readonly ChangedLine[],
  { added }: EditHunk,
): Pick<Correction, "before" | "after"> {
  const shown = (lines: readonly ChangedLine[]) => shownLines(lines.map(({ line }) => line));
  return { before: shown(lost), after: shown(added.filter(({ match }) => !match)) };
}

/** A line that is reformatted, moved, or replaced by an automatic fix, lives on. Its first form is its origin. */
export class Trace {
  /** The lines that agents added, in order, each with its edit. */
  readonly written = new Map<WeaveLine, Edit>();
  /** Those of `written` that were corrected. */
  readonly corrected = new Map<WeaveLine, TracedCorrection>();
  /** The lines of the base that are gone, or that an automatic fix replaced. */
  readonly removedFromBase = new Map<WeaveLine, { path: string; edit: Edit }>();
  /** For a line that only its formatting makes new: the line that it was. */
  readonly reformattedFrom = new Map<WeaveLine, WeaveLine>();
  /** The lines whose removal was only formatting. */
  readonly reformatted = new Set<WeaveLine>();
  /** How many lines were added by nobody knows whom. */
  unknown = 0;
  readonly #origins = new Map<WeaveLine, WeaveLine[]>();
  /** The origins that a formatter has spread over several lines. */
  readonly #split = new Set<WeaveLine>();
  /** The lost lines by file and key, for an edit that takes a change back. */
  readonly #lost = new Map<string, WeaveLine[]>();

  constructor(files: readonly WovenFile[]) {
    for (const edits of editsByStep(files)) this.#apply(edits);
  }

  originsOf(line: WeaveLine): WeaveLine[] {
    return this.#origins.get(line) ?? [line];
  }

  #apply(edits: readonly WovenEdit[]): void {
    const { files, sources } = matchEdit(edits);
    for (const { file: { path, edit }, hunks } of files) {
      if (edit.actor !== "auto_fix") continue;
      for (const hunk of hunks) {
        for (const { line } of hunk.removed.filter(({ match }) => !match)) this.#noteRemoval(line, { path, edit });
        matchReworded(hunk, sources);
      }
    }
    const added = new Set(files.flatMap(({ hunks }) => hunks).flatMap(({ added }) => added.map(({ line }) => line)));
    const inherited = [...sources].map(([line, old]) => {
      const forms = added.has(line) ? old : [line, ...old];
      return { line, origins: [...new Set(forms.flatMap((form) => this.originsOf(form)))] };
    });
    for (const { line, origins } of inherited) this.#origins.set(line, origins);
    for (const [origin, heirs] of Map.groupBy(inherited.flatMap(({ origins }) => origins), (origin) => origin)) {
      if (heirs.length > 1) this.#split.add(origin);
    }

    for (const { file, hunks } of files) {
      const isRestored = versionsOf(file.file).slice(0, file.version).some((old) => sameVersion(old, file.edit.to));
      for (const line of hunks.flatMap(({ added }) => added)) {
        const [source] = sources.get(line.line) ?? [];
        if (source && (line.match === "reformatted" || file.edit.by_hook)) this.reformattedFrom.set(line.line, source);
        if (!line.match && !this.#takeBack(line, file, isRestored)) this.#add(line.line, file.edit);
      }
      this.#remove(file, hunks);
    }
  }

  #add(line: WeaveLine, edit: Edit): void {
    if (isByAgent(edit)) this.written.set(line, edit);
    else if (edit.actor === "unknown") this.unknown++;
  }

  /** True if the line only comes back. An agent that writes a corrected line of its own again has written a new one. */
  #takeBack(added: ChangedLine, { path, edit }: WovenEdit, isRestored: boolean): boolean {
    if (this.#lost.size === 0) return false;
    const key = keyOf(added);
    const candidates = this.#lost.get(`${path}\0${key}`);
    const lost = candidates?.at(-1);
    if (!lost || !(isRestored || hasWords(key))) return false;
    const origins = this.originsOf(lost);
    if (isByAgent(edit) && origins.some((origin) => this.written.has(origin))) return false;
    candidates?.pop();
    this.#origins.set(added.line, origins);
    for (const origin of origins) {
      this.corrected.delete(origin);
      this.removedFromBase.delete(origin);
    }
    return true;
  }

  #remove({ path, file, edit }: WovenEdit, hunks: readonly EditHunk[]): void {
    const removed = hunks.flatMap((hunk) => hunk.removed);
    const isUndone = (!edit.to || sameVersion(edit.to, file.base)) && !removed.some(({ match }) => match === "moved");
    const stage: Stage = isUndone ? "thrown_away" : "before_commit";
    for (const line of removed) {
      if (line.match === "reformatted") this.reformatted.add(line.line);
    }
    if (edit.actor === "auto_fix") return;
    for (const hunk of hunks) {
      for (const run of lostRuns(hunk)) {
        const isWritten = ({ line }: ChangedLine) => this.originsOf(line).some((origin) => this.written.has(origin));
        const correction = { path, stage, edit, ...beforeAndAfter(run.filter(isWritten), hunk) };
        for (const lost of run) {
          const key = `${path}\0${keyOf(lost)}`;
          if (!this.#lost.get(key)?.push(lost.line)) this.#lost.set(key, [lost.line]);
          this.#noteRemoval(lost.line, { path, edit });
          for (const origin of this.originsOf(lost.line)) {
            // A diff cannot tell one statement's closing bracket from the next one's.
            if (this.#split.has(origin) && !hasWords(keyOf(lost))) continue;
            if (this.written.has(origin) && !this.corrected.has(origin)) this.corrected.set(origin, correction);
          }
        }
      }
    }
  }

  #noteRemoval(line: WeaveLine, removal: { path: string; edit: Edit }): void {
    for (const origin of this.originsOf(line)) {
      if (origin.addedIn === 0) this.removedFromBase.set(origin, removal);
    }
  }
}

/** The edits that one snapshot saw go together, oldest first, so that a line can be followed from file to file. */
function editsByStep(files: readonly WovenFile[]): WovenEdit[][] {
  const placed = files.flatMap(({ file, weave }) => {
    let step = -1;
    // A file can have several edits in one step, as when a commit hook follows a person.
    let repeat = 0;
    return file.edits.flatMap((edit, index) => {
      repeat = edit.step > step ? 0 : repeat + 1;
      step = Math.max(step, edit.step);
      return weave ? { step, repeat, path: file.path, file, weave, version: index + 1, edit } : [];
    });
  });
  placed.sort((a, b) => a.step - b.step || a.repeat - b.repeat);
  return [...Map.groupBy(placed, ({ step, repeat }) => `${step} ${repeat}`).values()];
}
