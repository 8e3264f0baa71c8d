// The top of the page: each recurring correction, with an example and the command that adopts its rule.

/** @jsxRuntime automatic */
/** @jsxImportSource preact */

import type { VNode } from "preact";
import type { Recurring } from "../recurring.ts";
import {
  describeExample,
  describeRecurrence,
  describeRule,
  NO_EXAMPLE,
  nothingRecurs,
  type Report,
} from "../report.ts";
import type { Example } from "../rules/examples.ts";
import { Card } from "./charts.tsx";

function BeforeAndAfter({ example }: { example: Example }): VNode {
  const { before, after, asked } = example;
  return (
    <figure>
      <div class="pair">
        <div>
          <small>Before</small>
          <pre><del>{before.join("\n")}</del></pre>
        </div>
        <div>
          <small>After</small>
          <pre>{after.length > 0 ? <ins>{after.join("\n")}</ins> : <span class="quiet">Removed</span>}</pre>
        </div>
      </div>
      <figcaption class="quiet">
        {describeExample(example)}
        {asked && ` · asked for with “${asked}”`}
      </figcaption>
    </figure>
  );
}

function Entry({ item, showsRepo }: { item: Recurring; showsRepo: boolean }): VNode {
  return (
    <li>
      <p class="times">
        <b>{item.count.toLocaleString("en")}</b> <small>times</small>
      </p>
      <div>
        <h3>{item.title}</h3>
        <p class="quiet">{describeRecurrence(item, { showsRepo })}</p>
        {item.example ? <BeforeAndAfter example={item.example} /> : <p class="quiet">{NO_EXAMPLE}</p>}
        <p class="command">
          <code>{item.command}</code>
          <small>{describeRule(item)} {item.pattern && <code>{item.pattern}</code>}</small>
        </p>
      </div>
    </li>
  );
}

export function WhatToDo({ report }: { report: Report }): VNode {
  const { recurring, latest_corrections: latest, totals } = report;
  if (recurring.length === 0) {
    return (
      <Card title={latest.length > 0 ? "The latest corrections" : "What to do"} note={nothingRecurs(report)}>
        {latest.map((example) => <BeforeAndAfter key={example.record} example={example} />)}
      </Card>
    );
  }
  return (
    <Card
      title="What to do"
      note="The corrections that recur most, each with the command that adopts its rule"
    >
      <ol class="entries recurring">
        {recurring.map((item) => <Entry key={item.repo + item.id} item={item} showsRepo={totals.repositories > 1} />)}
      </ol>
    </Card>
  );
}
