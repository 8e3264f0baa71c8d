// `rereview accept resume`.

import { judgingCommand } from "./review.ts";

export default judgingCommand("resume", "Go on after a kill or an outage, and repeat no finished step");
