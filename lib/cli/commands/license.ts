// `rereview license`: prints the licences. They are part of the program, so every copy of it carries them.

import license from "../../../LICENSE" with { type: "text" };
import notices from "../../../NOTICES.txt" with { type: "text" };
import { command } from "../command.ts";
import { EXIT } from "../session.ts";
import { JSON_FLAG } from "../common_flags.ts";

export default command({
  brief: "Print rereview's licence, and those of the libraries in it",
  flags: JSON_FLAG,
  run(session, flags) {
    const text = () => `${license}\n${notices}`.split("\n");
    session.print(flags, { json: { license, notices, next: "rereview --help" }, text });
    return EXIT.done;
  },
});
