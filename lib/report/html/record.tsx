// One record in the page: a summary that opens to its feedback, its analysis and its patches.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { VNode } from "preact";
import type { Redactor } from "../../store/redaction.ts";
import { readCorrections } from "../../track/records/correction_files.ts";
import { followUpFiles, readRecordFiles, withoutBinary } from "../../track/records/record_files.ts";
import { describeOutcome, STAGE_NAMES, writerName } from "../report.ts";
import type { Row } from "../rows.ts";

export interface RecordProps {
  row: Row;
  /** How many characters each patch, and the feedback, may take. */
  room: number;
  redactor: Redactor;
}

const CHANGES_SHOWN = 20;
const PATCH_HEADER = /^(index \w+\.\.|--- |\+\+\+ )(?=\w+( \d+)?$|"?[ab]\/|\/dev\/null).*\n/gm;
/** A run of added lines, of removed lines, or of others. Each shares one element, which keeps the page small. */
const RUN_OF_LINES = /(?:\+[^\n]*\n?)+|(?:-[^\n]*\n?)+|(?:[^+\-\n][^\n]*\n?|\n)+/g;
const FEEDBACK_HEADING = /^## (\d{4}-[\d-]+T[\d:.]+Z|Undated)\n\n/gm;

function renderRun(run: string, key: number): VNode {
  if (run.startsWith("+")) return <ins key={key}>{run}</ins>;
  if (run.startsWith("-")) return <del key={key}>{run}</del>;
  return <span key={key}>{run}</span>;
}

function Diff({ text }: { text: string }): VNode {
  const runs = text.replace(PATCH_HEADER, "").match(RUN_OF_LINES) ?? [];
  return <pre tabIndex={0}>{runs.map(renderRun)}</pre>;
}

/** The record's corrections, written as a patch. */
function correctionsPatch(folder: string): string {
  return readCorrections(folder).map(({ path, stage, before, after }) => {
    const lines = [...before.map((text) => `-${text}\n`), ...after.map((text) => `+${text}\n`)];
    return `${STAGE_NAMES[stage]}, in ${path}\n${lines.join("")}`;
  }).join("");
}

/** A teammate's synced record has no folder, and so shows only its counts and its analysis. */
export function RecordDetails({ row, room, redactor }: RecordProps): VNode {
  const followUps = row.follow_up_commits.map(followUpFiles);
  let isCut = row.changes.length > CHANGES_SHOWN;
  const { folder } = row;
  const fitted = (whole: string) => {
    if (whole.length <= room) return redactor.text(whole);
    isCut = true;
    // A cut ends on a whole line, so that it cannot split a secret.
    return redactor.text(whole.slice(0, whole.lastIndexOf("\n", room) + 1));
  };
  const read = (names: readonly string[]) => folder ? fitted(withoutBinary(readRecordFiles(folder, names))) : "";
  const feedbackFiles = ["feedback.md", ...followUps.map((names) => names.feedback)];
  const feedback = read(feedbackFiles).replace(FEEDBACK_HEADING, "").trim();
  const patches = Object.entries({
    "What was corrected": folder ? fitted(correctionsPatch(folder)) : "",
    "All that changed from the first version to the commit": read(["review.patch"]),
    "The part that was edited by hand": read(["hand-edit.patch"]),
    "What later commits rewrote": read(followUps.map(({ patch }) => patch)),
    "The first version": read(["agent.patch"]),
  }).filter(([, text]) => text);
  const facts = [
    row.committed_at.slice(0, 10),
    row.repo,
    row.outcome !== "discarded" && row.commit.slice(0, 8),
    ...row.writers.slice(0, 2).map(writerName),
    describeOutcome(row),
  ].filter(Boolean);
  return (
    <details id={row.id}>
      <summary>
        {row.subject || row.id} {[...new Set(row.changes.map(({ category }) => category))].map((category) => (
          <>
            <span class="tag">{category}</span>
            {" "}
          </>
        ))}
        <small>{facts.join(" · ")}</small>
      </summary>
      <div>
        {feedback && (
          <>
            <h3>Feedback</h3>
            <pre tabIndex={0}><span>{feedback}</span></pre>
          </>
        )}
        {row.changes.length > 0 && <h3>Analysis (model-labelled)</h3>}
        <ul class="entries">
          {row.changes.slice(0, CHANGES_SHOWN).map((
            { file, category, summary, evidence, root_cause, avoidable_by },
            at,
          ) => (
            <li key={at}>
              {summary}
              <p class="quiet">{file} · {category} · avoidable by {avoidable_by}</p>
              {evidence && <p class="quiet">Evidence: {evidence}</p>}
              {root_cause && <p class="quiet">Cause: {root_cause}</p>}
            </li>
          ))}
        </ul>
        {patches.map(([title, text]) => (
          <>
            <h3>{title}</h3>
            <Diff text={text} />
          </>
        ))}
        {!folder && <p class="quiet">Synced from a teammate, so it holds no source and no feedback.</p>}
        {isCut && <p class="quiet">Cut to fit this page. The rest is in the record {row.id}.</p>}
      </div>
    </details>
  );
}
