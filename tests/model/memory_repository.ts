// A small git repository in memory. GitRepository has the same methods, and each returns whether git would have done it.
// Nobody works on `main`: it moves only when a branch lands.

import { mergeTexts } from "./line_diff.ts";
import { changedPaths } from "./planted.ts";

export class MemoryRepository {
  #commitCount = 0;
  #tips = new Map();
  #stashes = [];
  #here;
  #other;

  constructor(files) {
    const root = this.#newCommit(files, []);
    for (const branch of ["main", "first", "second"]) this.#tips.set(branch, root);
    this.#here = { name: "one", branch: "first", files };
    this.#other = { name: "two", branch: "second", files };
  }

  get worktree() {
    return this.#here.name;
  }

  get branch() {
    return this.#here.branch;
  }

  /** The branches that can be checked out here. */
  get freeBranches() {
    return [...this.#tips.keys()].filter((branch) => !["main", this.branch, this.#other.branch].includes(branch));
  }

  get files() {
    return this.#here.files;
  }

  get baseCommit() {
    return mergeBase(this.#tips.get("main"), this.#head);
  }

  get baseFiles() {
    return this.baseCommit.files;
  }

  /** What `review BRANCH` is about, in the form of a repository. Undefined when the branch has no commit of its own. */
  revision(branch) {
    const tip = this.#tips.get(branch);
    const baseCommit = mergeBase(this.#tips.get("main"), tip);
    if (baseCommit === tip) return undefined;
    const { worktree } = this;
    return { worktree, branch: `..${branch}`, files: tip.files, baseCommit, baseFiles: baseCommit.files, write() {} };
  }

  write(files) {
    this.#here.files = files;
  }

  commit() {
    return this.#isDirty && this.#moveTo(this.#newCommit(this.files, [this.#head]));
  }

  amend() {
    return this.#hasOwnCommit && this.#moveTo(this.#newCommit(this.files, this.#head.parents));
  }

  reset({ hard }) {
    if (!this.#hasOwnCommit) return false;
    const { files } = this;
    this.#moveTo(this.#head.parents[0]);
    if (!hard) this.write(files);
    return true;
  }

  stash() {
    if (!this.#isDirty) return false;
    this.#stashes.push({ from: this.#head.files, to: this.files });
    return this.#moveTo(this.#head);
  }

  /** The worktree must be committed, as for `rebase`, `merge` and `land`. */
  popStash() {
    const stash = this.#stashes.pop();
    const files = stash && mergeFiles(stash.from, this.files, stash.to);
    if (files) this.write(files);
    return files !== undefined;
  }

  /** `start` is `main` or `HEAD`. */
  createBranch(branch, start) {
    this.#tips.set(branch, this.#tips.get(start) ?? this.#head);
    return this.switchTo(branch);
  }

  switchTo(branch) {
    const [from, to] = [this.#head.files, this.#tips.get(branch).files];
    if (changedPaths(from, this.files).some((path) => from[path] !== to[path])) return false;
    this.write(mergeFiles(from, this.files, to));
    this.#here.branch = branch;
    return true;
  }

  switchWorktree() {
    [this.#here, this.#other] = [this.#other, this.#here];
    return true;
  }

  rebase() {
    const main = this.#tips.get("main");
    if (this.baseCommit === main) return false;
    if (!this.#hasOwnCommit) return this.#moveTo(main);
    const files = mergeFiles(this.baseFiles, main.files, this.files);
    return files !== undefined && this.#moveTo(this.#newCommit(files, [main]));
  }

  merge(branch) {
    const tip = this.#tips.get(branch);
    const shared = mergeBase(tip, this.#head);
    if (shared === tip) return false;
    const files = mergeFiles(shared.files, this.files, tip.files);
    return files !== undefined && this.#moveTo(this.#newCommit(files, [this.#head, tip]));
  }

  /** Moves `main` forward to this branch. */
  land() {
    if (!this.#hasOwnCommit || this.baseCommit !== this.#tips.get("main")) return false;
    this.#tips.set("main", this.#head);
    return true;
  }

  get #head() {
    return this.#tips.get(this.branch);
  }

  get #isDirty() {
    return changedPaths(this.#head.files, this.files).length > 0;
  }

  get #hasOwnCommit() {
    return this.baseCommit !== this.#head;
  }

  #moveTo(commit) {
    this.#tips.set(this.branch, commit);
    this.write(commit.files);
    return true;
  }

  #newCommit(files, parents) {
    const commit = { number: ++this.#commitCount, files, parents };
    commit.ancestors = new Set([commit, ...parents.flatMap(({ ancestors }) => [...ancestors])]);
    return commit;
  }
}

function mergeBase(a, b) {
  return [...a.ancestors].filter((commit) => b.ancestors.has(commit)).sort((a, b) => b.number - a.number)[0];
}

/** Undefined for a conflict. */
function mergeFiles(base, ours, theirs) {
  const merged = { ...ours };
  for (const path of changedPaths(base, theirs)) {
    if (ours[path] === base[path] || ours[path] === theirs[path]) {
      merged[path] = theirs[path];
      if (!theirs[path]) delete merged[path];
      continue;
    }
    merged[path] = base[path] && ours[path] && theirs[path] && mergeTexts(base[path], ours[path], theirs[path]);
    if (!merged[path]) return undefined;
  }
  return merged;
}
