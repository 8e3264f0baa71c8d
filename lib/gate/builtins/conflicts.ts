// Finds what a merge left behind. One line of signs may be a heading's underline or a deep quotation, so a marker counts
// together with the others of its set, or by a label that only git would write.

import { isAttributesFile, readContentAttributes } from "../../git/attributes.ts";
import { someOf } from "../../wording.ts";
import type { GateContext } from "../context.ts";
import type { LineProblem, Sifted } from "./added_lines.ts";
import { linesAround } from "./blob_lines.ts";
import { type Content, contentOf } from "./content.ts";
import type { LineCheck } from "./line_checks.ts";

const DEFAULT_SIZE = 7;
const PROSE = /(\.(md|markdown|mdx|rst|adoc|txt)|(^|\/)(README|CHANGE(S|LOG)|NEWS|HISTORY))$/i;
const MARKER = /^(?<signs><+|\|+|>+|=+$)(?: (?<label>.*))?$/;
const GIT_LABELS = [
  /^(HEAD|MERGE_HEAD|FETCH_HEAD|ours|theirs|main|master|develop|trunk)(:.*)?$/,
  /^(Updated upstream|Stashed changes|Stash base|merged common ancestors|Temporary merge branch \d)/,
  /^(parent of )?[\da-f]{7,64}( \(|\.\.\. |:|$)/,
  /^[\w.-]+\/\S+$/,
];

interface Marker {
  number: number;
  sign: string;
  label: string;
}

/** Picks out the lines that `withinConflicts` then judges. */
export const conflictMarkers: LineCheck = ({ text }) => {
  if (!/^(\uFEFF?<{7,}|>{7,}|\|{7,})( |\r?$)|^={7}\r?$/.test(text)) return undefined;
  const message =
    "Leftover conflict marker; keep the right lines and delete the markers, or dismiss it if it is a sample";
  return { rule: "conflict-marker", message };
};

export async function withinConflicts(
  found: readonly LineProblem[],
  { live, workspace }: GateContext,
): Promise<Sifted> {
  const lines = await linesAround(workspace.objects, found);
  const byFile = Map.groupBy(found, ({ file }) => file);
  const remainingUnder = async (content: Content) => {
    const query = { paths: [...byFile.keys()], names: ["conflict-marker-size"] };
    const attributes = await readContentAttributes(workspace.objects, content, query);
    return [...byFile].flatMap(([path, problems]) => {
      const size = Number(attributes.get(path)?.[0]);
      const text = lines.get(problems[0]?.oid ?? "");
      if (!text) return problems;
      const numbers = conflictLines(text, path, size >= DEFAULT_SIZE ? size : DEFAULT_SIZE);
      return problems.filter(({ line }) => numbers.has(line));
    });
  };
  const content = contentOf(live);
  const problems = await remainingUnder(content);
  if (!content.changes.some(({ path }) => isAttributesFile(path))) return { problems, warnings: [] };
  const hidden = new Set(await remainingUnder({ ...content, changes: [] })).difference(new Set(problems));
  const files = [...new Set([...hidden].map(({ file }) => file))];
  const warnings = files.length > 0 ? [`This change's own conflict-marker-size hides markers in ${someOf(files)}`] : [];
  return { problems, warnings };
}

/** The numbers of the lines that are markers of a conflict. */
export function conflictLines(lines: readonly string[], path: string, size = DEFAULT_SIZE): Set<number> {
  const isProse = PROSE.test(path);
  const conflicts = markerSets(lines, size).filter((markers) => isConflict(markers, isProse));
  // In prose, there is no telling the divider from the underline of a heading.
  const markers = conflicts.flat().filter(({ sign }) => !isProse || sign !== "=");
  return new Set(markers.map(({ number }) => number));
}

/** A set runs from an opening marker to a closing one, and may lack either. */
function markerSets(lines: readonly string[], size: number): Marker[][] {
  const sets: Marker[][] = [];
  let current: Marker[] = [];
  for (const [index, line] of lines.entries()) {
    const { signs = "", label = "" } = MARKER.exec(line)?.groups ?? {};
    if (signs.length !== size) continue;
    const sign = signs.charAt(0);
    if (sign === "<" || current.at(-1)?.sign === ">") current = [];
    if (current.length === 0) sets.push(current);
    current.push({ number: index + 1, sign, label: label.trim() });
  }
  return sets;
}

function isConflict(markers: readonly Marker[], isProse: boolean): boolean {
  // Prompts for coding agents describe an edit with these markers.
  if (markers[0]?.label === "SEARCH" && markers.at(-1)?.label === "REPLACE") return false;
  const signs = new Set(markers.map(({ sign }) => sign));
  if (signs.has("<") && signs.has(">")) return true;
  if (markers.some(({ label }) => GIT_LABELS.some((pattern) => pattern.test(label)))) return true;
  // Code has no headings or quotations, so there a second marker or any branch's name is enough.
  return !isProse && (signs.size > 1 || markers.some(({ label }) => /^\w\S*$/.test(label)));
}
