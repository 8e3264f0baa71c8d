// Names the content whose `.gitattributes` and `.editorconfig` files a built-in obeys.

import type { Change } from "../../git/version.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";

export interface Content {
  base: string | null;
  changes: readonly Change[];
}

export function contentOf(live: LiveChange): Content {
  // A target has no base and may be one file, so the settings around it come from HEAD.
  return { base: live.base.source === "target" ? live.head : live.base.commit, changes: live.content };
}
