#!/bin/sh
# A CI step. It needs rereview on the PATH, and the hash of the pull request's head: on GitHub, that is
# github.event.pull_request.head.sha. A shallow checkout holds only the merge commit, which nobody accepted.
set -eu
head=$1
git fetch --quiet --no-tags --depth=1 origin "$head"
git fetch --quiet --no-tags origin +refs/notes/rereview:refs/notes/rereview || echo "No verdict has been published" >&2
exec rereview verify "$head"
