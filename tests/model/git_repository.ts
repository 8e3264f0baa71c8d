// MemoryRepository's methods, done with real git in two worktrees.

import { changedPaths } from "./planted.ts";

/** The files that histories edit, as they are in a worktree. */
export function filesUnder(root) {
  const paths = [...Deno.readDirSync(`${root}/src`)].map(({ name }) => `src/${name}`);
  return Object.fromEntries(paths.map((path) => [path, Deno.readTextFileSync(`${root}/${path}`)]));
}

export function writeFilesUnder(root, files) {
  for (const path of changedPaths(filesUnder(root), files)) {
    if (files[path]) Deno.writeTextFileSync(`${root}/${path}`, files[path]);
    else Deno.removeSync(`${root}/${path}`);
  }
}

export class GitRepository {
  #other;
  #branches = ["first", "second"];
  #checkedOut = new Map();
  #filesByCommit = new Map();

  /** `folder` is a repository on `main`, with nothing uncommitted. */
  constructor(folder) {
    folder.sh("git switch -qc first; git worktree add -qb second ../two");
    this.folder = folder;
    this.#other = folder.box.at("two");
    this.#checkedOut.set(folder, "first").set(this.#other, "second");
  }

  get branch() {
    return this.#checkedOut.get(this.folder);
  }

  get freeBranches() {
    return this.#branches.filter((branch) => ![...this.#checkedOut.values()].includes(branch));
  }

  get files() {
    return filesUnder(this.folder.root);
  }

  get baseCommit() {
    return this.folder.git("merge-base", "main", "HEAD");
  }

  get baseFiles() {
    return this.#filesAt(this.baseCommit);
  }

  revision(branch) {
    const [base, tip] = [this.folder.git("merge-base", "main", branch), this.folder.git("rev-parse", branch)];
    return base === tip ? undefined : { files: this.#filesAt(tip), baseFiles: this.#filesAt(base) };
  }

  #filesAt(commit) {
    if (!this.#filesByCommit.has(commit)) {
      const paths = this.folder.git("ls-tree", "--name-only", commit, "src/").split("\n");
      const entries = paths.map((path) => [path, `${this.folder.git("show", `${commit}:${path}`)}\n`]);
      this.#filesByCommit.set(commit, Object.fromEntries(entries));
    }
    return this.#filesByCommit.get(commit);
  }

  write(files) {
    writeFilesUnder(this.folder.root, files);
  }

  stage() {
    return this.#tries("git add -A");
  }

  commit() {
    return this.#tries("git add -A && git commit -qm Work");
  }

  amend() {
    return this.#tries(`${HAS_OWN_COMMIT} && git add -A && git commit -q --amend --allow-empty -m Amended`);
  }

  reset({ hard }) {
    return this.#tries(`${HAS_OWN_COMMIT} && git reset -q ${hard ? "--hard HEAD^ && git clean -fdq" : "HEAD^"}`);
  }

  stash() {
    return this.#tries('test -n "$(git status --porcelain)" && git add -A && git stash -q');
  }

  popStash() {
    return this.#tries("git stash pop -q", "git reset -q --hard; git clean -fdq; git stash drop -q");
  }

  createBranch(branch, start) {
    this.folder.git("branch", branch, start);
    this.#branches.push(branch);
    return this.switchTo(branch);
  }

  switchTo(branch) {
    if (!this.#tries(`git switch -q ${branch}`)) return false;
    this.#checkedOut.set(this.folder, branch);
    return true;
  }

  switchWorktree() {
    [this.folder, this.#other] = [this.#other, this.folder];
    return true;
  }

  rebase() {
    return this.#tries("! git merge-base --is-ancestor main HEAD && git rebase -q main", "git rebase --abort");
  }

  merge(branch) {
    const merge = `! git merge-base --is-ancestor ${branch} HEAD && git merge -q --no-edit ${branch}`;
    return this.#tries(merge, "git merge --abort");
  }

  land() {
    return this.#tries(`${HAS_OWN_COMMIT} && git merge-base --is-ancestor main HEAD && git branch -f main HEAD`);
  }

  #tries(script, afterFailure = "true") {
    return this.folder.exec(["sh", "-c", `${script} || { ${afterFailure}; exit 1; }`]).code === 0;
  }
}

const HAS_OWN_COMMIT = "! git merge-base --is-ancestor HEAD main";
