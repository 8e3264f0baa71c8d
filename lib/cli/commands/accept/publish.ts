// `rereview accept publish`: stores the latest verdict as a git note.

import { publish } from "../../../accept/publish.ts";
import { NOTES_REF } from "../../../git/notes.ts";
import { command } from "../../command.ts";
import { EXIT } from "../../session.ts";
import { COMMON_FLAGS, withAcceptance } from "./common.ts";

export default command({
  brief: `Store the latest verdict as a git note under ${NOTES_REF}`,
  description: "It pushes nothing. A note is as trustworthy as whoever can push it.",
  flags: COMMON_FLAGS,
  run: (session, flags) =>
    withAcceptance(session, flags, async (acceptance) => {
      const { verdict, charter } = await publish(acceptance);
      const reason = `The ${verdict} against "${charter.title}" is now in ${NOTES_REF}`;
      const otherWay = 'For "verify --require", or if the push is rejected, run: rereview publish';
      session.print(flags, {
        json: { state: verdict, verdict, reason, next: `git push origin ${NOTES_REF}` },
        text: () => [reason, otherWay],
      });
      return EXIT.done;
    }),
});
