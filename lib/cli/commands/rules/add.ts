// `rereview rules add`: adopts a rule that the user already knows, after trying its pattern on past work.

import { matchAny, normalisePath } from "../../../config/glob.ts";
import { loadConfig } from "../../../config/load.ts";
import { patternProblem, TOO_SLOW } from "../../../config/pattern.ts";
import { isFolder, pathInside, remove } from "../../../disk.ts";
import { Failure } from "../../../failure.ts";
import { ObjectStore } from "../../../git/object_store.ts";
import type { Repository } from "../../../git/repository.ts";
import { adoptionEdits, ruleFrom } from "../../../report/rules/adopt.ts";
import type { PatternUse } from "../../../report/rules/archive.ts";
import { shortened } from "../../../report/rules/examples.ts";
import { backtestOnHistory, type HistoryBacktest } from "../../../report/rules/history_backtest.ts";
import { backtestOnRecords, describeBacktest } from "../../../report/rules/patterns.ts";
import { oneLine, ruleId } from "../../../report/rules/suggest.ts";
import type { Row } from "../../../report/rows.ts";
import { RULE_KINDS } from "../../../store/formats/kinds.ts";
import type { Backtest } from "../../../store/formats/proposals.ts";
import { Redactor } from "../../../store/redaction.ts";
import { count, shellWord } from "../../../wording.ts";
import { refuseInsideCall } from "../../agents.ts";
import { choice, command, repeated, text } from "../../command.ts";
import type { Session } from "../../session.ts";
import { repeatFlags } from "../../common_flags.ts";
import type { Line } from "../../terminal.ts";
import { agentsInUse, applyEdits, EDIT_FLAGS, rowsOf } from "./common.ts";

const LONGEST_TEXT = 2000;
const EXAMPLE = 'rereview rules add "Log with the logger" --pattern "console\\.log" --paths "src/**"';

interface Backtests {
  records: Backtest;
  history: HistoryBacktest;
}

export default command({
  brief: "Adopt a rule that you already know",
  description:
    "With --pattern it becomes a gate, and is first tried on the records and on git's history. Without, it becomes a line in the instructions of every agent that the repository uses. Reviewers are given both kinds.",
  positional: { placeholder: "TEXT", brief: "The rule, in quotes", maximum: 1 },
  flags: {
    pattern: text("RE", "A JavaScript regular expression that no added line may match"),
    paths: repeated("GLOB", "Only these files, from the root (default: all)"),
    as: choice(RULE_KINDS, "The kind of rule (default: pattern if it has one, or else instruction)"),
    ...EDIT_FLAGS,
  },
  async run(session, flags, [given = ""]) {
    refuseInsideCall(session);
    const remedy = oneLine(given, Infinity);
    const { pattern } = flags;
    const kind = flags.as ?? (pattern ? "pattern" : "instruction");
    if (!remedy) throw new Failure("usage", "add takes the rule's text", EXAMPLE);
    if (remedy.length > LONGEST_TEXT) {
      const hint = "Put a longer text in a file, and list that under rule_files in the config";
      throw new Failure("usage", `A rule's text may have ${LONGEST_TEXT} characters`, hint);
    }
    if (kind === "pattern" && !pattern) throw new Failure("usage", "--as pattern needs --pattern", EXAMPLE);
    if (kind !== "pattern" && pattern) {
      throw new Failure("usage", `--pattern makes a gate, which --as ${kind} does not`, "Give one of them");
    }
    if (pattern) refuseUselessPattern(pattern);

    const repository = await session.repository(flags.repo);
    const { root } = repository;
    const paths = flags.paths?.map((glob) => globFrom(root, glob));
    const id = await ruleId({ remedy, pattern, paths });
    const config = await loadConfig(root);
    if (config.values.rules.some((rule) => rule.id === id)) {
      throw new Failure("usage", `This rule is already adopted, as ${id}`, "rereview rules list");
    }
    const { rows, warnings } = await rowsOf(session, repository);
    const rule = ruleFrom({ id, remedy, pattern, paths }, kind);
    const edits = adoptionEdits(rule, { root, config, agents: agentsInUse(session, rows) });
    if (paths) warnings.push(...await unmatchedGlobs(repository, paths));
    const backtest = pattern ? await tryOnPastWork(session, { pattern, paths }, { repository, rows }) : null;
    return applyEdits(session, flags, {
      root,
      edits,
      again: `rereview rules add ${shellWord(remedy)}${repeatFlags(flags, ["pattern", "paths", "as", "repo"])}`,
      done: `Adopted ${id}. What was reviewed without it will be reviewed again`,
      lead: { json: { id, rule, backtest, warnings }, lines: backtest ? backtestLines(backtest) : [] },
    });
  },
});

function refuseUselessPattern(pattern: string): void {
  const problem = patternProblem(pattern);
  if (problem) {
    const hint = "Write a JavaScript regular expression, with \\ before a bracket that is meant as it is: 'print\\('";
    throw new Failure("usage", `--pattern ${problem}`, hint);
  }
  if (["", "a", " "].every((line) => new RegExp(pattern).test(line))) {
    throw new Failure("usage", "--pattern matches every line", "Look for a stray | or *, and put \\ before it");
  }
}

/** A folder stands for everything in it. */
function globFrom(root: string, given: string): string {
  const glob = normalisePath(given.startsWith("/") ? pathInside(root, given) ?? given : given);
  if (glob === "" || glob === ".") return "**";
  return isFolder(`${root}/${glob}`) ? `${glob}/**` : glob;
}

/** A mistyped glob would switch the rule off unseen. It is no error, since the files may be still to come. */
async function unmatchedGlobs({ git }: Repository, globs: readonly string[]): Promise<string[]> {
  const files = (await git.text(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])).split("\0");
  return globs.flatMap((glob) => {
    const matches = matchAny([glob]);
    const inAnyFolder = matchAny([`**/${glob}`]);
    const missed = files.find((file) => inAnyFolder(file) && !matches(file));
    const advice = missed ? `. Globs start at the root; for ${missed}, write ${shellWord(`**/${glob}`)}` : "";
    if (!files.some((file) => file && matches(file))) return [`--paths ${glob} matches no file yet${advice}`];
    return missed && glob.startsWith("*") ? [`--paths ${glob} leaves out other folders${advice}`] : [];
  });
}

async function tryOnPastWork(
  { env }: Session,
  use: PatternUse,
  { repository, rows }: { repository: Repository; rows: readonly Row[] },
): Promise<Backtests> {
  const scratch = Deno.makeTempDirSync({ prefix: "rereview-" });
  try {
    const records = backtestOnRecords(use, rows);
    const history = records && await backtestOnHistory(new ObjectStore(`${scratch}/store`, repository), use);
    if (!records || !history) {
      throw new Failure("usage", `The rule is not adopted: ${TOO_SLOW}`, "Avoid a repeat inside a repeat, as in (a+)+");
    }
    const redactor = new Redactor(env);
    for (const example of history.examples) example.text = shortened(redactor.text(example.text).trim(), 100);
    return { records, history };
  } finally {
    remove(scratch);
  }
}

function backtestLines({ records, history }: Backtests): Line[] {
  const { commits, fires_on, removed_in, left_out, examples } = history;
  let inHistory = `it would have stopped ${fires_on} of the latest ${count(commits, "commit")}`;
  if (removed_in > 0) inHistory += `, and ${removed_in} removed such lines`;
  if (left_out > 0) inHistory += ` (${left_out} more are too large, or not in this clone)`;
  return [
    `Records: ${records.records > 0 ? `it ${describeBacktest(records)}` : "there are none to try it on"}`,
    `History: ${commits + left_out > 0 ? inHistory : "there is no commit to try it on"}`,
    ...examples.map(({ commit, path, text }): Line => ["    ", ["dim", `${commit.slice(0, 8)} ${path}  `], text]),
    "",
  ];
}
