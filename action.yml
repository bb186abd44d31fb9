name: Hang triage
description: Answer reports of hung training jobs with one comment that is kept up to date.
branding:
  icon: activity
  color: orange

inputs:
  min-verdict:
    description: The lowest verdict at which to comment, uncertain or diagnosed.
    default: uncertain
  label:
    description: A label to add to the issues that reach that verdict.
    default: ""
  signatures:
    description: Folders of the repository's own entries, one on each line. Check them out first.
    default: ""
  site:
    description: The address of a site made by `triage site build`, for links in the comment.
    default: ""
  dry-run:
    description: If true, print the comment in the log and change nothing.
    default: "false"
  token:
    description: A token that may write to issues.
    default: ${{ github.token }}
  author:
    description: With a GitHub App's token, the app's login, such as my-app[bot].
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false  # the caller's later steps keep their own Python

    # On a self-hosted runner, that Python finds its own library only through LD_LIBRARY_PATH.
    - name: Install triage
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/hang-triage"
        "$RUNNER_TEMP/hang-triage/bin/pip" install --quiet --no-compile \
          --disable-pip-version-check "${ACTION_PATH}[bot]"

    # Inputs go through the environment, and the issue's text only through the event's file.
    - name: Answer the issue
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        MIN_VERDICT: ${{ inputs.min-verdict }}
        LABEL: ${{ inputs.label }}
        SIGNATURES: ${{ inputs.signatures }}
        SITE: ${{ inputs.site }}
        DRY_RUN: ${{ inputs.dry-run }}
        AUTHOR: ${{ inputs.author }}
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        options=(--min-verdict="$MIN_VERDICT" --label="$LABEL" --site="$SITE" --author="$AUTHOR")
        while read -r folder; do
          if [ -n "$folder" ]; then options+=(--signatures="$folder"); fi
        done <<< "$SIGNATURES"
        case "$DRY_RUN" in
          true | True | TRUE) options+=(--dry-run) ;;
          false | False | FALSE | "") ;;
          *) echo "triage: dry-run must be true or false" >&2; exit 2 ;;
        esac
        "$RUNNER_TEMP/hang-triage/bin/triage" bot "${options[@]}"
