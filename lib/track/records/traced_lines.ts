// Turns a trace into what a record stores of it: the corrections, the lines to follow, and the counts.

import type { Edit, Prompt } from "../../store/formats/chain.ts";
import type { Correction, Writer, WrittenLines } from "../../store/formats/corrected_lines.ts";
import type { RecordMeta } from "../../store/formats/tracked_record.ts";
import { noCorrections, sumCorrections } from "../lines/correction_counts.ts";
import { isByAgent, isUncommitted, latestVersion } from "../lines/file_history.ts";
import type { Trace, WovenFile } from "../lines/trace.ts";
import { NEVER } from "../lines/weave.ts";

const ASKED_LENGTH = 4000;

export type Prompts = readonly Pick<Prompt, "text" | "step">[];

export interface TracedLines {
  writers: Writer[];
  written: WrittenLines;
  corrections: Correction[];
}

/** `fallback` is the writer of an edit that names none. */
export function tracedLines(
  trace: Trace,
  { files, prompts, fallback }: { files: readonly WovenFile[]; prompts: Prompts; fallback: Writer },
): TracedLines {
  const numbers = new Map([...trace.written.keys()].map((line, number) => [line, number]));
  const writers: Writer[] = [];
  const writerOfLine = [...trace.written.values()].map(({ writer = fallback }) => {
    const known = writers.findIndex(({ agent, model }) => agent === writer.agent && model === writer.model);
    return known < 0 ? writers.push(writer) - 1 : known;
  });
  const isAllUndone = !files.some(({ file }) => isUncommitted(file));
  const laterAgentSteps = files.flatMap(({ file }) => file.edits.filter(isByAgent).map(({ step }) => step));

  const corrections = [...Map.groupBy(trace.corrected, ([, correction]) => correction)].map(
    ([{ edit, ...correction }, lines]): Correction => {
      // Who throws work away by hand says why afterwards, in the prompt for the next attempt.
      const isExplainedAfter = correction.stage === "thrown_away" && edit.actor === "hand_edit" &&
        (isAllUndone || laterAgentSteps.some((step) => step > edit.step));
      return {
        ...correction,
        by: correctorOf(edit),
        commit: null,
        written: lines.flatMap(([line]) => numbers.get(line) ?? []),
        asked: isExplainedAfter ? joined(prompts.filter(({ step }) => step === edit.step)) : askedFor(edit, prompts),
      };
    },
  );

  const held = files.flatMap(({ file, weave = [] }) => {
    const version = latestVersion(file);
    const lines = weave.filter(({ removedIn }) => removedIn === NEVER).flatMap((line, at) => {
      const origins = trace.originsOf(line).filter((origin) => !trace.corrected.has(origin));
      const written = origins.flatMap((origin) => numbers.get(origin) ?? []);
      return written.length > 0 ? [[at, ...written]] : [];
    });
    return version && lines.length > 0 ? { path: file.path, base: file.base, version, lines } : [];
  });
  const written: WrittenLines = { schema: 1, writers: writerOfLine, files: held, tips: [], taken_by: null, seen: "" };
  return { writers, corrections, written };
}

export function correctorOf(edit: Edit): "directed" | "hand_edit" | "unknown" {
  if (isByAgent(edit)) return "directed";
  return edit.actor === "unknown" ? "unknown" : "hand_edit";
}

/** What was typed between the last change before an agent's edit and that edit. */
export function askedFor(edit: Edit, prompts: Prompts): string {
  if (!isByAgent(edit)) return "";
  const lastStep = prompts.findLast(({ step }) => step < edit.step)?.step;
  return joined(prompts.filter(({ step }) => step === lastStep));
}

function joined(prompts: Prompts): string {
  return prompts.map(({ text }) => text).join("\n\n").slice(-ASKED_LENGTH);
}

export function countCorrections(
  { writers, written, corrections }: TracedLines,
  unknown: number,
): Pick<RecordMeta, "writers" | "corrections"> {
  const counted = writers.map(({ agent, model }) => ({ agent, model, corrections: noCorrections() }));
  for (const writer of written.writers) {
    const counts = counted[writer]?.corrections;
    if (counts) counts.written++;
  }
  for (const { stage, written: numbers } of corrections) {
    for (const number of numbers) {
      const counts = counted[written.writers[number] ?? -1]?.corrections;
      if (!counts) continue;
      counts.corrected++;
      counts[stage]++;
    }
  }
  return {
    writers: counted,
    corrections: { ...sumCorrections(counted.map(({ corrections }) => corrections)), unknown },
  };
}
