// The middle of the page: the corrected share, what the corrections were about, and whether the rules worked.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { VNode } from "preact";
import { STAGES } from "../../store/formats/corrected_lines.ts";
import { count } from "../../wording.ts";
import {
  describeShare,
  filesToShow,
  largeCount,
  otherThemes,
  type Report,
  STAGE_NAMES,
  writerName,
  WRITERS_NOTE,
} from "../report.ts";
import type { Period, RuleEffect } from "../rules/effect.ts";
import { correctedShare } from "../shares.ts";
import type { ProblemGroup } from "../totals.ts";
import { type Bar, Bars, Card, ShareOverTime } from "./charts.tsx";

const WRITERS_SHOWN = 12;
const FILES_SHOWN = 7;

const REMEDIES: Readonly<Record<string, string>> = {
  prompt: "A clearer prompt",
  claude_md: "A standing instruction",
  lint: "A lint rule",
  test: "A test",
  none: "Nothing",
};

function Shares({ report: { corrections, over_time, by_writer } }: { report: Report }): VNode {
  const stages = STAGES.map((stage) => ({
    label: STAGE_NAMES[stage],
    value: corrections[stage],
    note: describeShare({ ...corrections, corrected: corrections[stage] }),
    colour: stage,
  }));
  const writers = by_writer.slice(0, WRITERS_SHOWN).map((writer) => ({
    label: writerName(writer),
    value: correctedShare(writer.corrections) ?? 0,
    note: describeShare(writer.corrections),
  }));
  return (
    <>
      {over_time.periods.length > 1 && (
        <Card title="Corrected over time" note={`The share of the lines that agents wrote in each ${over_time.unit}`}>
          <ShareOverTime timeline={over_time} />
        </Card>
      )}
      <div class="columns">
        <Card title="By stage" note="When the correction came">
          <Bars bars={stages} full={corrections.written} />
        </Card>
        <Card title="By agent and model" note={writers.length > 1 ? WRITERS_NOTE : "Who wrote the lines"}>
          <Bars bars={writers} full={1} />
          {by_writer.length > WRITERS_SHOWN && (
            <p class="quiet">And {by_writer.length - WRITERS_SHOWN} that wrote less</p>
          )}
        </Card>
      </div>
    </>
  );
}

function Subjects({ report }: { report: Report }): VNode | null {
  const { totals } = report;
  const where = filesToShow(report);
  const bars = (groups: readonly ProblemGroup[], colour?: string): Bar[] =>
    groups.map(({ name, records }) => ({
      label: REMEDIES[name] ?? name,
      value: records,
      note: largeCount(records, "record"),
      colour,
    }));
  const files = where.files.slice(0, FILES_SHOWN).map(({ file, records }) => ({
    label: file,
    value: records,
    note: largeCount(records, "record"),
  }));
  const cards = [
    {
      title: "By category",
      note: "Model-labelled. Grey is no defect",
      bars: [...bars(totals.categories), ...bars(totals.not_defects, "grey")],
    },
    { title: "What would have avoided it", note: "Model-labelled", bars: bars(totals.avoidable_by) },
    { title: "Where", note: `The files that were ${where.counted} most often`, bars: files },
  ].filter(({ bars }) => bars.length > 0);
  if (cards.length === 0) return null;
  return (
    <div class="columns narrow">
      {cards.map(({ title, note, bars }) => (
        <Card key={title} title={title} note={note}>
          <Bars bars={bars} />
        </Card>
      ))}
    </div>
  );
}

function RuleEntry({ rule: { id, kind, text, before, after, counted, claim } }: { rule: RuleEffect }): VNode {
  const bar = (label: string, { occurrences, commits }: Period, colour: string | undefined): Bar => ({
    label,
    value: commits > 0 ? occurrences / commits : 0,
    note: `${occurrences} of ${count(commits, "commit")}`,
    colour,
  });
  const hasImproved = claim === "less often";
  const bars = [bar("Before", before, "grey"), bar("After", after, hasImproved ? "improved" : undefined)];
  return (
    <li>
      <strong>{text}</strong> <span class={hasImproved ? "tag good" : "tag"}>{claim}</span>
      <p class="quiet">{id} · {kind} · counting {counted}</p>
      {claim !== "cannot be measured" && <Bars bars={bars} full={1} />}
    </li>
  );
}

export function Overview({ report }: { report: Report }): VNode {
  const themes = otherThemes(report);
  return (
    <>
      {report.corrections.written > 0 && <Shares report={report} />}
      <Subjects report={report} />
      {report.rules.length > 0 && (
        <Card title="Did the rules work?" note="How often each problem came up before its rule was adopted, and after">
          <ul class="entries">{report.rules.map((rule) => <RuleEntry key={rule.id} rule={rule} />)}</ul>
        </Card>
      )}
      {themes.length > 0 && (
        <Card title="Themes" note="Model-labelled">
          <ul class="entries">
            {themes.map(({ title, remedy, records }, at) => (
              <li key={at}>
                <strong>{title}</strong> <span class="tag">{count(records.length, "record")}</span>
                <p>{remedy}</p>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
