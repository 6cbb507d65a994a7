"""What a person is shown before they approve a commit."""

from dexterm.pipeline.git import some
from dexterm.pipeline.worktree import Worktree

SHOWN_COMMITS = 20
SHOWN_FILES = 30
SHOWN_COLUMNS = 200


async def evidence(worktree: Worktree, head: str, results: dict[str, str], leftovers: list[str]) -> str:
    """`results` holds the output of each shell step that has passed this commit."""
    if head == worktree.base_commit:
        lines = [f"The branch has no commit yet. It is at {head[:8]}."]
    else:
        span = f"{worktree.base_commit}..{head}"
        log = ("log", "--no-show-signature", "--format=  %h %s")
        commits = (await worktree.git(*log, span)).split("\n")
        if len(commits) > SHOWN_COMMITS:
            commits[SHOWN_COMMITS:] = [f"  and {len(commits) - SHOWN_COMMITS:,} earlier ones"]
        stat = await worktree.diff("--stat=100", f"--stat-count={SHOWN_FILES}")
        lines = [f"Commits since {worktree.base_branch}:", *commits, "Changes:"]
        lines += [f" {line}" for line in stat.split("\n")]
    for step, output in results.items():
        last_line = output.rstrip().rpartition("\n")[2][:SHOWN_COLUMNS]
        lines.append(f"{step} passed on {head[:8]}" + (f": {last_line}" if last_line else "."))
    if not results:
        lines.append("No test has run on this commit.")
    if leftovers:
        lines.append(f"Written by steps, and in no commit: {some(leftovers)}")
    return "\n".join(lines)
