// Reads `git diff --check`.

import { refuseStrayText, refuseUnreadFindings } from "./notices.ts";
import { linesOf, type Parser, position, type Reported } from "./parser.ts";

export const gitDiffCheck: Parser = {
  // Git says 2, or 3 with --exit-code. Scripts that copy the format say 1.
  findingsExitCodes: [1, 2, 3],
  parse({ stdout, stderr }) {
    const found: Reported[] = [];
    const others: string[] = [];
    let quoteFollows: boolean = false;
    for (const line of linesOf(stdout, stderr)) {
      // Git quotes the offending line, which may itself look like a finding.
      const isQuote: boolean = quoteFollows && line.startsWith("+");
      quoteFollows = false;
      if (isQuote) continue;
      const match = /^(.+?):(\d+):(.*)$/.exec(line);
      if (!match) {
        others.push(line);
        continue;
      }
      const [, file, lineNumber, text = ""] = match;
      found.push({ severity: "error", rule: "git-diff-check", file, line: position(lineNumber), message: text.trim() });
      if (!/blank line at EOF|conflict marker/.test(text)) quoteFollows = true;
    }
    if (found.length === 0) refuseStrayText(linesOf(stdout));
    else refuseUnreadFindings(others.filter((line) => /^(error|fatal): /.test(line)));
    return { found };
  },
};
