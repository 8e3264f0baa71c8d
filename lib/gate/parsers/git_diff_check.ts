import { linesOf, type Parser, position, refuseStrayText, type Reported } from "./parser.ts";

export const gitDiffCheck: Parser = {
  // Git says 2, or 3 with --exit-code. Scripts that copy the format say 1.
  findingsExitCodes: [1, 2, 3],
  parse({ stdout, stderr }) {
    const found: Reported[] = [];
    let quoteFollows = false;
    for (const line of linesOf(stdout, stderr)) {
      // Git quotes the offending line, which may itself look like a finding.
      const match: RegExpExecArray | null = quoteFollows && line[0] === "+" ? null : /^(.+?):(\d+):(.*)$/.exec(line);
      quoteFollows = match !== null && !/blank line at EOF|conflict marker/.test(match[3]!);
      if (!match) continue;
      found.push({
        severity: "error",
        rule: "git-diff-check",
        file: match[1],
        line: position(match[2]),
        message: match[3]!.trim(),
      });
    }
    refuseStrayText(stdout, found);
    return { found };
  },
};
