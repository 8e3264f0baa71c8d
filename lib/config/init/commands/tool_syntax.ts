// Tells which tool a command calls, and sorts its arguments into paths, flags for a gate to keep, and flags to drop.

import { UNKNOWN } from "./task.ts";

/** Flags are listed with spaces between them. One that ends in `=` takes a value. */
interface ToolSyntax {
  /** Matches the program and its subcommand. */
  start: RegExp;
  /** The flags that a gate keeps, where the next word alone does not tell whether it is a value or a path. */
  kept?: string;
  /** The flags that write files, wait, pick a few tests, or shape the output, which is the gate's to do. */
  dropped?: string;
  /** Without one of these flags, a formatter writes. */
  checksWith?: string;
}

const WRITING_FLAGS = "--fix --write --unsafe-fixes --fix-only --apply --apply-unsafe --watch -w";

/** With one of these, a tool lists, prints or tidies, and gives no verdict. */
const NO_VERDICT_FLAGS = ("--version --help --collect-only --co --no-run --print-config --show-settings --show-files " +
  "--init --showConfig --clean --dry --noCheck").split(" ");
/** These put a few rules or tests in the place of all. */
const NARROWING_FLAGS = "--select= --only= -k= -run= --enable-only= --disable-all";

const BIOME = {
  kept: "--config-path=",
  dropped: "--unsafe --reporter= --max-diagnostics= --colors= --staged --changed --since= --verbose " +
    "--no-errors-on-unmatched",
};
const GOFMT_FLAGS = { dropped: "-l -d -e -x -n", checksWith: "-l -d" };

/** By the id of the tool's gate. The first that matches counts. */
const SYNTAX: Readonly<Record<string, ToolSyntax>> = {
  eslint: {
    start: /^eslint/,
    kept: "-c= --config= --ignore-path= --ignore-pattern= --rulesdir= --resolve-plugins-relative-to= --ext=",
    dropped: "-f= --format= -o= --output-file= --fix-type= --fix-dry-run --cache --cache-location= --cache-strategy= " +
      "--color --no-color --debug --no-warn-ignored",
  },
  oxlint: {
    start: /^oxlint/,
    kept: "-c= --config= --tsconfig= --ignore-path= --ignore-pattern=",
    dropped: "-f= --format= --fix-suggestions --fix-dangerously --silent",
  },
  "biome-format": { start: /^biome format/, ...BIOME },
  biome: { start: /^biome (lint|check|ci)/, ...BIOME },
  prettier: {
    start: /^prettier/,
    kept: "--config= --ignore-path= --plugin= --plugin-search-dir=",
    dropped: "-c --check -l --list-different --cache --cache-location= --cache-strategy= --log-level= --loglevel= " +
      "-u --ignore-unknown",
    checksWith: "-c --check -l --list-different",
  },
  oxfmt: {
    start: /^oxfmt/,
    kept: "-c= --config= --ignore-path=",
    dropped: "--check --list-different --no-error-on-unmatched-pattern",
    checksWith: "--check --list-different",
  },
  tsc: {
    start: /^(tsc|vue-tsc|tsgo)/,
    kept: "-p= --project=",
    dropped: "--noEmit= --pretty= --incremental= --verbose --preserveWatchOutput --listFiles --diagnostics " +
      "--emitDeclarationOnly --outDir= --outFile=",
  },
  "ruff-format": {
    start: /^ruff format/,
    kept: "--config= --exclude= --extend-exclude=",
    dropped: "--check --diff -q --quiet -s --silent -v --verbose --force-exclude --output-format=",
    checksWith: "--check --diff",
  },
  ruff: {
    start: /^ruff( check|(?! (clean|rule|version|config)))/,
    kept: "--config= --exclude= --extend-exclude=",
    dropped: "--no-fix --diff --show-fixes --show-source --statistics --exit-zero --exit-non-zero-on-fix -e -q " +
      "--quiet -s --silent -v --verbose --force-exclude --output-format= --format= -o= --output-file= --add-noqa",
  },
  black: {
    start: /^black/,
    kept: "--config= --exclude= --extend-exclude= --force-exclude= --include=",
    dropped: "--check --diff --color -q --quiet -v --verbose",
    checksWith: "--check --diff",
  },
  isort: {
    start: /^isort/,
    kept: "--settings-path= --settings-file= --sp= --src= -s= --skip= --skip-glob= -p= --project=",
    dropped: "-c --check --check-only --diff --df --color -q --quiet -v --verbose --filter-files -rc --recursive",
    checksWith: "-c --check --check-only --diff",
  },
  flake8: {
    start: /^flake8/,
    kept: "--config= --append-config= --exclude= --extend-exclude=",
    dropped: "--format= --count --statistics --show-source --exit-zero -q --quiet -v --verbose --output-file= --tee",
  },
  mypy: {
    start: /^mypy/,
    kept: "--config-file= --exclude= -p= --package= -m= --module= --cache-dir= --python-executable=",
    dropped: "--pretty --no-pretty --color-output --install-types --non-interactive -O= --output= --junit-xml= " +
      "--html-report= --txt-report= --xml-report= --cobertura-xml-report= -v --verbose",
  },
  pytest: {
    start: /^py\.?test/,
    kept: "-c= --rootdir= --ignore= --ignore-glob= --deselect= --cov= --cov-config= -m= -k= -p= -o=",
    dropped: "-q -qq --quiet -v -vv -vvv --verbose -x -xvs -vx -s --exitfirst --maxfail= --lf --last-failed --sw " +
      "--pdb --junitxml= --junit-xml= --cov-report= --html= --color= --durations= --snapshot-update",
  },
  gofmt: { start: /^(gofmt|go fmt)/, ...GOFMT_FLAGS },
  gofumpt: { start: /^gofumpt/, ...GOFMT_FLAGS },
  goimports: { start: /^goimports/, kept: "-local=", ...GOFMT_FLAGS },
  "go-vet": { start: /^go vet/, kept: "-tags=", dropped: "-v -x -json" },
  "go-test": {
    start: /^go test/,
    kept: "-tags= -run= -skip= -race -short",
    dropped: "-v -x -json -failfast -cover -covermode= -coverpkg= -coverprofile= -cpuprofile= -memprofile= -bench= " +
      "-benchmem -benchtime= -fuzz= -fuzztime= -update",
  },
  "golangci-lint": {
    start: /^golangci-lint run/,
    kept: "-c= --config= --build-tags= --skip-dirs= --exclude-dirs=",
    dropped:
      "-v --verbose --out-format= --max-issues-per-linter= --max-same-issues= --color= -n --new --new-from-rev= --new-from-merge-base= --issues-exit-code=",
  },
  "cargo-fmt": { start: /^cargo( \+\S+)? fmt/, dropped: "--all --check --", checksWith: "--check" },
  clippy: {
    start: /^cargo clippy/,
    kept: "-p= --package= --exclude= --features= -F= --manifest-path= --test= --bin=",
    dropped: "--all --message-format= --allow-dirty --allow-staged -q --quiet -v --verbose --color=",
  },
  "cargo-test": {
    start: /^cargo test/,
    kept: "-p= --package= --exclude= --features= -F= --manifest-path= --test= --bin=",
    dropped: "--all --no-fail-fast -q --quiet -v --verbose --color= --nocapture --no-capture",
  },
  shellcheck: { start: /^shellcheck/, kept: "-P= --source-path= --rcfile=", dropped: "-f= --format= --color=" },
};

export interface ToolCall {
  /** The id of its gate. */
  tool: string;
  /** The program and its subcommand. */
  start: string[];
  flags: string[];
  /** None when the command names none, or computes some. */
  paths: string[];
  /** It writes files or waits, so a command that only checks is the better guide. */
  writes: boolean;
}

export function givesNoVerdict(words: readonly string[]): boolean {
  return words.some((word) => NO_VERDICT_FLAGS.includes(word));
}

export function narrows(flags: readonly string[]): boolean {
  const names = NARROWING_FLAGS.replaceAll("=", "").split(" ");
  return flags.some((flag) => names.includes(flag.replace(/=.*/, ""))) && !/--select[ =]ALL\b/.test(flags.join(" "));
}

/** Undefined for a tool that has no gate, or a call that checks nothing. `isPath` tells whether a word names some of the project's files. */
export function readToolCall(words: readonly string[], isPath: (word: string) => boolean): ToolCall | undefined {
  if (givesNoVerdict(words)) return undefined;
  const text = words.join(" ");
  for (const [tool, syntax] of Object.entries(SYNTAX)) {
    const start = syntax.start.exec(text)?.[0].split(" ");
    if (!start?.every((word, at) => word === words[at])) continue;
    const args = words.slice(start.length);
    const hasOneOf = (flags: string) => args.some((word) => flags.split(" ").includes(word));
    const writes = hasOneOf(WRITING_FLAGS) || (syntax.checksWith !== undefined && !hasOneOf(syntax.checksWith));
    // In a command that writes, such flags say what to fix, and not what to check.
    const dropped = writes && narrows(args) ? `${syntax.dropped} ${NARROWING_FLAGS}` : syntax.dropped;
    return { tool, start, writes, ...sortArguments(args, { ...syntax, dropped }, isPath) };
  }
}

function sortArguments(
  args: readonly string[],
  { kept = "", dropped = "" }: ToolSyntax,
  isPath: (word: string) => boolean,
): Pick<ToolCall, "flags" | "paths"> {
  const droppedFlags = `${WRITING_FLAGS} ${dropped}`.split(" ");
  const knownFlags = [...droppedFlags, ...kept.split(" ")];
  const flags: string[] = [];
  const operands: string[] = [];
  const remaining = [...args];
  for (let word = remaining.shift(); word !== undefined; word = remaining.shift()) {
    if (!/^[-!]/.test(word)) {
      operands.push(word);
      continue;
    }
    const [name = ""] = word.split("=");
    const next = remaining[0] ?? "-";
    const mayHaveValue = /^-[^=]*\w$/.test(word) && !next.startsWith("-") && !knownFlags.includes(name);
    const hasValue = mayHaveValue && (knownFlags.includes(`${name}=`) || !isPath(next));
    const flag = [word, ...remaining.splice(0, hasValue ? 1 : 0)];
    const isDropped = droppedFlags.includes(name) || droppedFlags.includes(`${name}=`);
    if (isDropped) continue;
    if (!flag.some((part) => part.includes(UNKNOWN))) flags.push(...flag);
  }
  // Only cargo hands what follows the separator to another program. For the others, paths follow it.
  if (flags.at(-1) === "--") flags.pop();
  return { flags, paths: operands.some((word) => word.includes(UNKNOWN)) ? [] : operands.filter(isPath) };
}
