// `rereview sync`: exchanges records with the team, through the git remote.

import { commonDir, type Repository } from "../../git/repository.ts";
import { TEAM_REFS } from "../../git/team_refs.ts";
import { readRows } from "../../report/rows.ts";
import type { SharedRecord } from "../../store/formats/shared_record.ts";
import { Redactor } from "../../store/redaction.ts";
import { recordFolders, recordsFolder } from "../../track/records/record_store.ts";
import { sweepChains } from "../../track/sweep.ts";
import { outgoingRecords, recordsText } from "../../track/sync/outgoing.ts";
import { planSync, type Synced, type SyncPlan, syncRecords } from "../../track/sync/sync_records.ts";
import { TeamFolder } from "../../track/sync/team_folder.ts";
import { count, shellWord } from "../../wording.ts";
import { refuseInsideCall } from "../agents.ts";
import { command, text, toggle } from "../command.ts";
import { EXIT, type Session } from "../session.ts";
import { JSON_FLAG, refuseBoth, REPO_FLAG } from "../common_flags.ts";

export default command({
  brief: "Fetch teammates' records from the git remote, and share your own",
  description:
    `Records travel under ${TEAM_REFS}/. They hold counts, paths, categories, redacted summaries and the author's e-mail address, and never prompts, feedback or source.`,
  flags: {
    share: toggle("Also push this clone's records, now and at every later sync"),
    "no-share": toggle("Stop sharing, and take this clone's records off the remote"),
    "dry-run": toggle("Show exactly what would be pushed, and leave the remote alone"),
    remote: text("NAME", "The team's remote (default: that of the last sync, or else origin)"),
    ...REPO_FLAG,
    ...JSON_FLAG,
  },
  async run(session, flags) {
    refuseInsideCall(session);
    refuseBoth(flags, "share", "no-share");
    const repository = await session.repository(flags.repo);
    const home = session.requireHome();
    const folder = await TeamFolder.of(home, commonDir(repository));
    using _lock = flags["dry-run"] ? undefined : await folder.lock();
    const share = flags.share || flags["no-share"] ? flags.share : undefined;
    const warnings: string[] = [];
    const plan = await planSync(repository, folder, { remote: flags.remote, share, warnings });
    const outgoing = plan.shares ? await ownRecords(session, repository, warnings) : [];
    const { remote, shares: sharing } = plan;

    if (flags["dry-run"]) {
      const words = ["rereview sync"];
      if (share !== undefined) words.push(share ? "--share" : "--no-share");
      if (flags.remote) words.push("--remote", shellWord(remote));
      const next = sharing || plan.withdraws ? words.join(" ") : `${words.join(" ")} --share --dry-run`;
      const json = { remote, sharing, dry_run: true, shared: outgoing.length, records: outgoing, warnings, next };
      session.print(flags, { json, text: () => dryRunLines(plan, outgoing) });
      return EXIT.done;
    }
    const synced = await syncRecords(repository, folder, { home, plan, outgoing, warnings });
    const next = `rereview report --all --repo ${shellWord(flags.repo ?? ".")}`;
    session.print(flags, {
      json: { remote, sharing, dry_run: false, shared: outgoing.length, ...synced, warnings, next },
      text: () => resultLines(plan, synced, outgoing.length),
    });
    return EXIT.done;
  },
});

/** Only this clone's: another with the same history may be a private fork. */
async function ownRecords(session: Session, repository: Repository, warnings: string[]): Promise<SharedRecord[]> {
  const home = session.requireHome();
  const only = commonDir(repository);
  const swept = await sweepChains({ home, env: session.env, staleDays: Infinity, scope: "settle", only });
  warnings.push(...swept.warnings);
  const rows = readRows(recordFolders(await recordsFolder(home, only)), {}, { warnings });
  return outgoingRecords(rows, { redactor: new Redactor(session.env), warnings });
}

function dryRunLines({ remote, shares, withdraws, earlier }: SyncPlan, outgoing: readonly SharedRecord[]): string[] {
  if (withdraws && earlier) return [`This clone's records would be taken off ${remote}`];
  if (!shares) return [`Nothing would leave, since this clone does not share with ${remote}`];
  return [
    ...recordsText(outgoing).split("\n").slice(0, -1),
    `${count(outgoing.length, "record")} would go to ${remote}, in a commit with your git name. Nothing was pushed`,
  ];
}

function resultLines({ remote, shares }: SyncPlan, { fetched, withdrawn }: Synced, shared: number): string[] {
  const lines = [
    fetched.records === 0
      ? `No teammate has shared records on ${remote}`
      : `${count(fetched.records, "record")} from ${
        count(fetched.clones, "other clone")
      }, ${fetched.new} new or changed`,
  ];
  if (shares) lines.push(`Shared ${count(shared, "record")} with ${remote}. Every sync does so, until --no-share`);
  else if (withdrawn) lines.push(`This clone's records are taken off ${remote}, and no longer shared`);
  else {lines.push(
      `Your own are not shared with ${remote}. To see what would leave, run: rereview sync --share --dry-run`,
    );}
  return lines;
}
