"""The last step of the pipelines that 0.1.0 wrote: a script which took any error of gh for a logout."""

import re

from dexterm.pipeline.definition import PublishStep, ShellStep, Step

NO_PULL_REQUEST = "No pull request was opened: gh is missing, logged out, or not for this remote."

_SCRIPT = """
git push --set-upstream {{vars.remote}} {{run.branch}}
if ! command -v gh >/dev/null || ! gh repo view >/dev/null 2>&1; then
  echo "Pushed {{run.branch}}. @NOTICE@"
elif ! gh pr view {{run.branch}} --json url --jq .url 2>/dev/null; then
  printf '%s\\n' {{issue.description | truncate:30000}} |
    gh pr create@FLAGS@ --base={{run.baseBranch}} --head={{run.branch}}
      --title="{{issue.key}}: {{issue.title}}" --body-file=-@FLAGS@
fi
""".replace("@NOTICE@", NO_PULL_REQUEST)
# Plain flags that a user has added, such as --draft, are carried over.
_PATTERN = re.escape(" ".join(_SCRIPT.split())).replace("@FLAGS@", r"((?: [\w=,@./-]+)*)")


def upgraded(step: Step) -> Step:
    if isinstance(step, ShellStep) and (found := re.fullmatch(_PATTERN, " ".join(step.command.split()))):
        kept = step.model_dump(exclude_unset=True, exclude={"type", "command", "baseline", "test"})
        flags = tuple("".join(found.groups()).split())
        return PublishStep(**kept, type="publish", remote="{{vars.remote}}", gh_flags=flags)
    return step
