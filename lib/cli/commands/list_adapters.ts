// `rereview list-adapters`: lists the configs that `init --adapter` can write.

import { listAdapters } from "../../config/init/adapters.ts";
import { command } from "../command.ts";
import { EXIT } from "../session.ts";
import { OUTPUT_FLAGS, REPO_FLAG } from "../common_flags.ts";

export default command({
  brief: "List the configs that init --adapter can write",
  flags: { ...REPO_FLAG, ...OUTPUT_FLAGS },
  async run(session, flags) {
    const opening = session.repository(flags.repo);
    // The built-in ones can be listed from anywhere.
    const repository = await (flags.repo ? opening : opening.catch(() => undefined));
    const adapters = listAdapters(repository?.root);
    const text = () =>
      adapters.map(({ name, source, path }) => `${name.padEnd(18)}${source === "package" ? "built in" : path}`);
    session.print(flags, { json: { adapters, next: "rereview init --adapter NAME" }, text, pipesJson: true });
    return EXIT.done;
  },
});
