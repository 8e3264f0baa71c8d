// Points paths into the user's worktree at a checkout instead. A path that is missed lets a program in the checkout
// read the live files, and then its result is not about the checkout.

import { basename, dirname, isAbsolute } from "pathe";
import { pathInside, realPath } from "../../disk.ts";
import { type Environment, ON_WINDOWS } from "../../process/find_program.ts";

const LIST_SEPARATOR = ON_WINDOWS ? ";" : ":";
/** A path starts after anything that is not part of a name, after `file://`, or after a flag such as `-I`. */
const PATH_START = String.raw`(?:(?<![\w.~/-])|(?<=file://)|(?<=(?:^|\s)-[A-Za-z]))`;
const NAME_END = String.raw`(?![\w.-])`;

export class Relocation {
  readonly #mentions: RegExp;

  constructor(readonly liveRoot: string, readonly checkoutRoot: string) {
    const spellings = [liveRoot, encodeURI(liveRoot)].map((spelling) => RegExp.escape(spelling));
    this.#mentions = new RegExp(`${PATH_START}(?:${spellings.join("|")})${NAME_END}`, "g");
  }

  isMentionedIn(text: string): boolean {
    // The plain search is much quicker, and settles nearly every file.
    const mayBe = text.includes(this.liveRoot) || text.includes(encodeURI(this.liveRoot));
    return mayBe && text.search(this.#mentions) >= 0;
  }

  text(text: string): string {
    if (!this.isMentionedIn(text)) return text;
    return text.replace(this.#mentions, (found) => {
      return found === this.liveRoot ? this.checkoutRoot : encodeURI(this.checkoutRoot);
    });
  }

  /** An argument or a variable's value. It may be a list of paths, which may reach the worktree through a link. */
  word(word: string): string {
    const relocateLinked = (part: string) => {
      const inside = this.placeInWorktree(part);
      return inside === undefined ? part : `${this.checkoutRoot}/${inside}`.replace(/\/$/, "");
    };
    return this.text(word).split(LIST_SEPARATOR).map(relocateLinked).join(LIST_SEPARATOR);
  }

  environment(env: Environment): Environment {
    return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, this.word(value)]));
  }

  /** Where in the worktree an absolute path leads, if it does. */
  placeInWorktree(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    // A virtual environment's Python is a link out of the worktree, but it is the link's own place that counts.
    const ownPlace = `${realPath(dirname(path)) ?? dirname(path)}/${basename(path)}`;
    return pathInside(this.liveRoot, ownPlace) ?? pathInside(this.liveRoot, realPath(path) ?? path);
  }
}
