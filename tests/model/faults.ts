// Faults that the model must notice. Each replaces the one occurrence of `from` in a scratch copy of `file`.

export const FAULTS = [
  {
    name: "a fix closes a finding on every branch",
    file: "lib/evidence/reviewer_findings.ts",
    from: "const { fact, fix } = closure;",
    to: "const { fact, fix } = closure; if (fact.number > notBefore) return true;",
  },
  {
    name: "an acceptance ignores the loop's open findings",
    file: "lib/evidence/acceptance_findings.ts",
    from: "if (!hasEntered && !inLoop?.tie) return undefined;",
    to: "if (!hasEntered) return undefined;",
  },
  {
    name: 'a reviewer\'s own "1" is taken for F-001',
    file: "lib/evidence/match_reply.ts",
    from: "if (!state) return isInItsFile && exact && !isAnotherProblem(exact, report) ? exact : undefined;",
    to: "if (!state) return finding;",
  },
  {
    name: "a duplicate in another place vanishes with its original",
    file: "lib/evidence/reviewer_findings.ts",
    from: "!marked.same_place || ",
    to: "",
  },
];
