// A remote that someone else pushes to.

/** Gives the repository a remote, and returns a function that pushes a teammate's commit there. */
export function addTeammate(repo) {
  repo.sh(
    "git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q; git branch -qu origin/main",
  );
  const other = repo.box.clone(repo.box.at("origin.git"), "other");
  return (script) => other.sh(`git pull -q; ${script}; git add -A; git commit -qm Theirs; git push -q`);
}
