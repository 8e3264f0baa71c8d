import { proceeding } from "./review.ts";

export default proceeding("resume", "Go on after a kill or an outage, and repeat no finished step");
