# Requires that a merge request was reviewed, and that its gates pass. It calls no model, and needs no secret.
# A merge request can edit this file, so give it a code owner.
rereview:
  stage: test
  needs: []
  # Any image will do that has git, npm, ssh-keygen and what the gates need.
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # No code of the merge request may run before "rereview verify", so the job takes no before_script and no cache.
  inherit:
    default: [tags]
  before_script: []
  cache: []
  variables:
    GIT_STRATEGY: clone
    # The commit that holds the program. "rereview init --ci gitlab" made it.
    PROGRAM_COMMIT: "@PROGRAM_COMMIT@"
  script:
    - |
        # Fetch the history, the evidence and the program. In a fork's own pipeline, origin is the fork.
        helper="!f() { echo username=gitlab-ci-token; echo \"password=\$CI_JOB_TOKEN\"; }; f"
        fetch() { git -c credential.helper= -c credential.helper="$helper" fetch --quiet --no-tags --no-recurse-submodules "$@"; }
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          fetch --unshallow origin "$CI_COMMIT_SHA"
        fi
        target=$CI_MERGE_REQUEST_PROJECT_URL.git
        base=refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
        fetch "$target" "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:$base" '+refs/notes/rereview*:refs/notes/rereview*'
        if ! fetch "$target" "refs/rereview-ci/$PROGRAM_COMMIT"; then
          echo "The program is not in this repository. Run 'rereview init --ci gitlab', and the git push that it prints"
          exit 1
        fi
        if [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_URL" != "$CI_MERGE_REQUEST_PROJECT_URL" ]; then
          if ! { fetch "$CI_MERGE_REQUEST_SOURCE_PROJECT_URL.git" +refs/notes/rereview:refs/notes/fork &&
            git -c user.name=rereview -c user.email=rereview@example.invalid notes --ref rereview merge --quiet --strategy cat_sort_uniq fork; }; then
            echo "The fork has published no evidence that this job can read"
          fi
        fi
    - |
        # Install rereview outside the checkout, where no file of the merge request can configure npm.
        tools=$(mktemp -d)
        git cat-file blob "$PROGRAM_COMMIT:rereview.mjs" > "$tools/rereview.mjs"
        (cd "$tools" && npm install --loglevel=error --no-audit --prefix . deno@2.9.6)
        rereview() {
          "$tools/node_modules/.bin/deno" run --no-config @PERMISSIONS@ "$tools/rereview.mjs" "$@"
        }
    - |
        # Verify the author's commit, and not the merged result.
        head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
        # A maintainer trusts a change to the policy by setting the variable TRUST_CHANGE to that commit's full hash.
        trust=
        if [ "${TRUST_CHANGE:-}" = "$head" ]; then trust=yes; fi
        status=0
        rereview verify "$head" --base "$base" ${trust:+--trust-change} --format markdown > "$tools/rereview-summary.md" || status=$?
        cat "$tools/rereview-summary.md"
    - |
        # Install what the gates need.
        @INSTALL@
    - |
        # Run the gates. The reports go into the checkout only afterwards, or they would be part of the change.
        rereview gate --ci-mode --final-pass --base "$base" --format gitlab > "$tools/rereview-code-quality.json" 2> "$tools/gates.txt" || status=$?
        cat "$tools/gates.txt"
        { printf '\n## Gates\n\n'; sed 's/^/    /' "$tools/gates.txt"; } >> "$tools/rereview-summary.md"
        mv "$tools/rereview-summary.md" "$tools/rereview-code-quality.json" .
        exit "$status"
  artifacts:
    when: always
    expose_as: rereview summary
    paths: [rereview-summary.md]
    reports:
      codequality: rereview-code-quality.json
