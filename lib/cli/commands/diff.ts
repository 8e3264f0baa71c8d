// `rereview diff`: prints the live change, or what changed since the last pass, as a patch. It writes no state.

import { Failure } from "../../failure.ts";
import { decodeNames } from "../../git/names.ts";
import { filePatches, writePatch } from "../../git/patch.ts";
import type { Change } from "../../git/version.ts";
import { concatBytes } from "../../process/captured_stream.ts";
import { SCOPES } from "../../store/formats/content.ts";
import { extentOf, nothingToReview, warningsOf } from "../../snapshot/describe.ts";
import { followLoop } from "../../snapshot/follow.ts";
import { planDiff } from "../../snapshot/live_diff.ts";
import { count } from "../../wording.ts";
import { choice, command, repeated, toggle } from "../command.ts";
import { EXIT, nextLine } from "../session.ts";
import {
  CHANGE_FLAGS,
  changeRequest,
  chosenWorkspace,
  CONTENT_FLAGS,
  JSON_FLAG,
  openWorkspace,
  repeatFlags,
} from "../common_flags.ts";
import type { Colour, Line } from "../terminal.ts";
import { heading } from "../views/change.ts";

export default command({
  brief: "Print the change as a patch",
  description: "Only the patch goes to stdout. Whatever it cannot show is named on stderr.",
  flags: {
    "since-last-pass": toggle("Only what changed since the last snapshot; git apply -R undoes it"),
    slice: repeated("ID", "Only this slice"),
    scope: choice([...SCOPES, "all"], "Only this scope"),
    binary: toggle("Include binary content, as --since-last-pass always does"),
    ...CONTENT_FLAGS,
    ...CHANGE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const sinceLastPass = flags["since-last-pass"];
    if (sinceLastPass && (flags.scope ?? "all") !== "all") {
      throw new Failure("usage", "--since-last-pass compares files, whatever their scope", "Leave --scope out");
    }
    const workspace = await chosenWorkspace(session, await openWorkspace(session, flags, { readOnly: true }), flags);
    const observation = await followLoop(workspace, changeRequest(session, flags));
    const { live } = observation;
    const diff = await planDiff(workspace, observation, {
      scope: flags.scope,
      slices: flags.slice ?? [],
      sinceLastPass,
    });
    const about = { snapshot_id: live.id, mode: live.mode.id, ...extentOf(live) };
    // Where the earlier pass is lost, the patch is the whole change, and `git apply -R` must not take all that back.
    const isEarlierPassLost = sinceLastPass && workspace.loops.hasLostPass;
    const warnings = [...new Set([...warningsOf(observation), ...workspace.warnings, ...diff.warnings])];
    if (isEarlierPassLost) {
      warnings.push("The earlier snapshot is damaged, so the patch is quoted, and cannot be applied");
    }
    const next = live.content.length > 0
      ? `rereview gate${repeatFlags(flags, Object.keys(CONTENT_FLAGS))}`
      : nothingToReview(workspace.source);

    const chunks: Uint8Array[] = [];
    const streams = !flags.json && !session.out.isTerminal;
    const onChunk = (chunk: Uint8Array) => streams ? session.out.bytes(chunk) : chunks.push(chunk);
    // As a patch that adds it, a file that is shown in full would be deleted by `git apply -R`.
    const quoted = new Set(sinceLastPass ? diff.shownInFull : []);
    const isQuoted = ({ path }: Change) => isEarlierPassLost || quoted.has(path);
    const applicable = diff.changes.filter((change) => !isQuoted(change));
    await writePatch(workspace.objects, applicable, { binary: flags.binary || sinceLastPass, onChunk });
    for (const { text } of await filePatches(workspace.objects, diff.changes.filter(isQuoted))) {
      onChunk(new TextEncoder().encode(text.replace(/(?<=^|\n)(?!$)/g, "# ")));
    }
    const patch = decodeNames(concatBytes(chunks));
    if (flags.json) {
      const files = diff.changes.map(({ path }) => path);
      session.print(flags, {
        json: { ...about, since_pass: diff.sincePass, files, left_out: diff.leftOut, patch, warnings, next },
        text: () => [],
      });
      return EXIT.done;
    }
    session.out.lines(patch.split(/\r?\n/).slice(0, -1).map(paint));
    session.warn(warnings);
    const since = diff.sincePass ? `, changed since snapshot ${diff.sincePass}` : "";
    const title = `${count(diff.changes.length, "file")} shown${since}`;
    session.err.lines([...heading(title, about), nextLine(next)]);
    return EXIT.done;
  },
});

const LINE_COLOURS: Readonly<Record<string, Colour>> = { "+": "green", "-": "red", "@": "cyan" };

function paint(line: string): Line {
  const colour = /^(diff |--- |\+\+\+ )/.test(line) ? "bold" : LINE_COLOURS[line[0] ?? ""];
  return colour ? [[colour, line]] : line;
}
