// `rereview uninstall`: removes all that rereview has installed, wherever it is.

import { planUninstall, uninstall } from "../../install/uninstall.ts";
import { command, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, repeatFlags } from "../common_flags.ts";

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
    let next = `Records stay in ${home}. To delete them, run: ${again} --purge`;
    if (isLeft) next = again;
    else if (flags.purge) next = "Delete the program itself";
    const json = {
      removals: removals.map(({ kind, path }) => ({ kind, path })),
      removed: !isLeft,
      warnings: [...warnings, ...errors],
      next,
    };
    const text = () => {
      if (removals.length === 0) return ["Nothing is installed"];
      if (flags["dry-run"]) return ["Nothing was removed"];
      return [isLeft ? "Some of these are left" : "Removed"];
    };
    session.print(flags, { json, text });
    return errors.length > 0 ? EXIT.broken : EXIT.done;
  },
});
