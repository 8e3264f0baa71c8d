// `rereview disable`: switches tracking off in a repository.

import { disableRepository } from "../../install/repository.ts";
import { command } from "../command.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../common_flags.ts";

export default command({
  brief: "Stop tracking this repository; its records stay",
  flags: { ...REPO_FLAG, ...JSON_FLAG },
  async run(session, flags) {
    const repository = await session.repository(flags.repo);
    const { warnings } = await disableRepository(session.requireHome(), repository);
    const text = () => [`Tracking is off in ${repository.root}. Its hook and snapshots are gone, and its records stay`];
    session.print(flags, { json: { enabled: false, warnings, next: "rereview report --all" }, text });
    return EXIT.done;
  },
});
