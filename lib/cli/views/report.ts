// What the terminal shows of a report that is saved in another format than Markdown.

import { describeBasis, headline, type Report } from "../../report/report.ts";
import type { Line } from "../terminal.ts";

export function summaryLines(report: Report): Line[] {
  if (report.empty) return [report.empty];
  return [
    [["bold", headline(report)]],
    describeBasis(report),
    ...report.recurring.flatMap(({ title, count, command }): Line[] => [
      `  ${count} times: ${title}`,
      [["dim", `      ${command}`]],
    ]),
  ];
}
