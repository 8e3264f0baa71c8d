/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { VNode } from "preact";
import type { Redactor } from "../../store/redaction.ts";
import { followUpFiles } from "../../track/chain/follow_up.ts";
import { readRecordFile, withoutBinary } from "../../track/records/record_store.ts";
import { signed } from "../markdown_report.ts";
import type { Row } from "../rows.ts";

export interface RecordProps {
  row: Row;
  /** Characters of each patch, and of the feedback. */
  room: number;
  redactor: Redactor;
}

function Diff({ text }: { text: string }): VNode {
  // Lines of one kind share an element.
  const runs = text.replace(/^(index \w+\.\.|--- |\+\+\+ )(?=\w+( \d+)?$|"?[ab]\/|\/dev\/null).*\n/gm, "").match(
    /(?:\+[^\n]*\n?)+|(?:-[^\n]*\n?)+|(?:[^+\-\n][^\n]*\n?|\n)+/g,
  ) ?? [];
  return (
    <pre
      tabIndex={0}
    >{runs.map((run, at) => run[0] === "+" ? <ins key={at}>{run}</ins> : run[0] === "-" ? <del key={at}>{run}</del> : <span key={at}>{run}</span>)}</pre>
  );
}

export function RecordDetails({ row, room, redactor }: RecordProps): VNode {
  const followUps = row.follow_up_commits.map(followUpFiles);
  let isCut = false;
  const read = (names: readonly string[]) => {
    const whole = withoutBinary(names.map((name) => readRecordFile(row.folder, name)).join(""));
    isCut ||= whole.length > room;
    // A cut ends on a whole line, so that it cannot split a secret.
    return redactor.text(whole.length > room ? whole.slice(0, whole.lastIndexOf("\n", room) + 1) : whole);
  };
  const feedback = read(["feedback.md", ...followUps.map(({ feedback }) => feedback)]).replace(
    /^## (\d{4}-[\d-]+T[\d:.]+Z|Undated)\n\n/gm,
    "",
  ).trim();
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
    `first version ${signed(row.lines.agent)}`,
    row.pass_through ? "passed through" : `review ${signed(row.lines.review)}`,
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
        <small>{facts.join(" · ")}{followUps.length > 0 && ` · follow-up ${signed(row.follow_up)}`}</small>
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
