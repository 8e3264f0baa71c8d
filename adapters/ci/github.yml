# Requires that a pull request was reviewed, and that its gates pass. It calls no model, and needs no secret.
# A pull request can edit this file, so give it a code owner.
name: rereview

on:
  pull_request:
    # "edited" covers a change of the base branch, and "labeled" the label trust-change.
    types: [opened, synchronize, reopened, edited, labeled]
  merge_group:

permissions:
  contents: read

jobs:
  rereview:
    runs-on: ubuntu-24.04
    defaults:
      run:
        shell: bash
    env:
      # The commit that holds the program. "rereview init --ci github" made it.
      PROGRAM_COMMIT: "@PROGRAM_COMMIT@"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Fetch the history, the evidence and the program
        env:
          TOKEN: ${{ github.token }}
          TARGET_BRANCH: ${{ github.base_ref || github.event.merge_group.base_ref }}
          FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository && github.event.pull_request.head.repo.clone_url || '' }}
        run: |
          helper="!f() { echo username=x-access-token; echo \"password=\$TOKEN\"; }; f"
          fetch() { git -c credential.helper= -c credential.helper="$helper" fetch --quiet --no-tags --no-recurse-submodules "$@"; }
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            fetch --unshallow origin "$(git rev-parse HEAD)"
          fi
          branch=${TARGET_BRANCH#refs/heads/}
          echo "BASE_REF=refs/remotes/origin/$branch" >> "$GITHUB_ENV"
          fetch origin "+refs/heads/$branch:refs/remotes/origin/$branch" '+refs/notes/rereview*:refs/notes/rereview*'
          if ! fetch origin "refs/rereview-ci/$PROGRAM_COMMIT"; then
            echo "::error::The program is not in this repository. Run 'rereview init --ci github', and the git push that it prints"
            exit 1
          fi
          if [ -n "$FORK" ]; then
            if ! { fetch "$FORK" +refs/notes/rereview:refs/notes/fork &&
              git -c user.name=rereview -c user.email=rereview@example.invalid notes --ref rereview merge --quiet --strategy cat_sort_uniq fork; }; then
              echo "::warning::The fork has published no evidence that this job can read"
            fi
          fi

      # It works outside the checkout, where no file of the pull request can configure npm.
      - name: Install rereview
        run: |
          tools=$RUNNER_TEMP/rereview
          mkdir -p "$tools/bin"
          git cat-file blob "$PROGRAM_COMMIT:rereview.mjs" > "$tools/rereview.mjs"
          cd "$tools"
          npm install --loglevel=error --no-audit --prefix . deno@2.9.6
          cat > bin/rereview <<END
          #!/bin/sh
          exec "$tools/node_modules/.bin/deno" run --no-config @PERMISSIONS@ "$tools/rereview.mjs" "\$@"
          END
          chmod +x bin/rereview
          echo "$tools/bin" >> "$GITHUB_PATH"

      # No code of the pull request may run before this step. It checks the author's commit, and not the test merge.
      # A merge queue takes only pull requests that have passed it.
      - name: Verify the review
        if: github.event_name == 'pull_request'
        env:
          HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
          # Only the run that adding the label starts is trusted, so the label does not cover a later push.
          TRUST_CHANGE: ${{ github.event.action == 'labeled' && github.event.label.name == 'trust-change' && 'yes' || '' }}
        run: |
          rereview verify "$HEAD_COMMIT" --base "$BASE_REF" ${TRUST_CHANGE:+--trust-change} --format markdown |
            tee -a "$GITHUB_STEP_SUMMARY"

      - name: Install what the gates need
        if: ${{ !cancelled() }}
        run: |
          @INSTALL@

      - name: Run the gates
        if: ${{ !cancelled() }}
        run: |
          status=0
          rereview gate --ci-mode --final-pass --base "$BASE_REF" --format github 2> "$RUNNER_TEMP/gates.txt" || status=$?
          cat "$RUNNER_TEMP/gates.txt"
          { printf '\n## Gates\n\n'; sed 's/^/    /' "$RUNNER_TEMP/gates.txt"; } >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
