import { planUninstall, uninstall } from "../../install/uninstall.ts";
import { command, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, repeatFlags } from "../shared_flags.ts";

export default command({
  brief: "List, then remove, every hook, skill and ref that was installed anywhere",
  flags: {
    purge: toggle("Also delete the records, reports, loops and settings"),
    "dry-run": toggle("Only list them"),
    ...JSON_FLAG,
  },
  async run(session, flags) {
    const home = session.requireHome();
    const removals = await planUninstall(home, { env: session.env, purge: flags.purge });
    if (!flags.json) session.out.lines(removals.map(({ kind, path }) => `${kind.padEnd(12)}${path}`));
    const { warnings, errors } = await uninstall(flags["dry-run"] ? [] : removals);
    const again = `rereview uninstall${repeatFlags(flags, ["purge"])}`;
    const isLeft = flags["dry-run"] || errors.length > 0;
    const json = {
      removals: removals.map(({ kind, path }) => ({ kind, path })),
      removed: !isLeft,
      warnings: [...warnings, ...errors],
      next: isLeft
        ? again
        : flags.purge
        ? "Delete the program itself"
        : `Records stay in ${home}. To delete them, run: ${again} --purge`,
    };
    const text = () => [
      removals.length === 0
        ? "Nothing is installed"
        : flags["dry-run"]
        ? "Nothing was removed"
        : isLeft
        ? "Some of these are left"
        : "Removed",
    ];
    session.print(flags, { json, text });
    return errors.length > 0 ? EXIT.broken : EXIT.done;
  },
});
