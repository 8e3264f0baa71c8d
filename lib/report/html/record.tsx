// One record in the page: a summary that opens to its feedback, its analysis and its patches.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { VNode } from "preact";
import type { Redactor } from "../../store/redaction.ts";
import { formatTally } from "../../track/lines/tallies.ts";
import { followUpFiles, readRecordFiles, withoutBinary } from "../../track/records/record_files.ts";
import type { Row } from "../rows.ts";

export interface RecordProps {
  row: Row;
  /** How many characters each patch, and the feedback, may take. */
  room: number;
  redactor: Redactor;
}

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

export function RecordDetails({ row, room, redactor }: RecordProps): VNode {
  const followUps = row.follow_up_commits.map(followUpFiles);
  let isCut = false;
  const read = (names: readonly string[]) => {
    const whole = withoutBinary(readRecordFiles(row.folder, names));
    if (whole.length <= room) return redactor.text(whole);
    isCut = true;
    // A cut ends on a whole line, so that it cannot split a secret.
    return redactor.text(whole.slice(0, whole.lastIndexOf("\n", room) + 1));
  };
  const feedbackFiles = ["feedback.md", ...followUps.map((names) => names.feedback)];
  const feedback = read(feedbackFiles).replace(FEEDBACK_HEADING, "").trim();
  const patches = Object.entries({
    "What review changed": read(["review.patch"]),
    "The part that was edited by hand": read(["hand-edit.patch"]),
    "What later commits rewrote": read(followUps.map(({ patch }) => patch)),
    "The first version": read(["agent.patch"]),
  }).filter(([, text]) => text);
  const facts = [
    row.committed_at.slice(0, 10),
    row.repo,
    row.commit.slice(0, 8),
    `first version ${formatTally(row.lines.agent)}`,
    row.pass_through ? "passed through" : `review ${formatTally(row.lines.review)}`,
  ];
  return (
    <details id={row.id}>
      <summary>
        {row.subject || row.id} {[...new Set(row.changes.map(({ category }) => category))].map((category) => (
          <>
            <span class="tag">{category}</span>
            {" "}
          </>
        ))}
        <small>{facts.join(" · ")}{followUps.length > 0 && ` · follow-up ${formatTally(row.follow_up)}`}</small>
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
          {row.changes.map(({ file, category, summary, evidence, root_cause, avoidable_by }, at) => (
            <li key={at}>
              {summary}
              <p class="quiet">{file} · {category} · avoidable by {avoidable_by}</p>
              <p class="quiet">Evidence: {evidence}</p>
              <p class="quiet">Cause: {root_cause}</p>
            </li>
          ))}
        </ul>
        {patches.map(([title, text]) => (
          <>
            <h3>{title}</h3>
            <Diff text={text} />
          </>
        ))}
        {isCut && <p class="quiet">Cut to fit this page. The rest is in the record {row.id}.</p>}
      </div>
    </details>
  );
}
