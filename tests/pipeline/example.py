"""The local example, run with a scripted coder, the fake Ollama and a stand-in for gh."""

import shutil
import sys
from pathlib import Path

from tests.pipeline.project import FIXED, git

AIDER_ANSWERS = "printf 'Aider v0.86.2\\nModel: m\\n\\nDone.\\nTokens: 1.2k sent, 26 received.\\n'"
FIX = f"printf '{FIXED}' > calc.py"
BREAK = "echo 'def add(:' > calc.py"
COMPILES = f"{sys.executable} -S -c 'import calc; print(\"1 passed\")'"


class Example:
    def __init__(self, project, ollama, install, release):
        self.project, self.ollama, self._install = project, ollama, install
        self.remote = project.add_remote()
        self.gh = install("gh", 'test "$1" = repo || echo https://github.test/pull/1')
        self.reviews = []
        self.judge = lambda _: "VERDICT: APPROVE"
        ollama.respond_with(self._answer)
        if release == "0.1.0":
            shutil.copy(Path(__file__).with_name("local-0.1.0.toml"), project.file)
        else:
            project.dexterm("pipeline", "new", "local", project.file)

    def _answer(self, request):
        prompt = request.chat.messages[-1].content
        if "You are the reviewer" not in prompt:
            return "A plan."
        self.reviews.append(prompt)
        return self.judge(prompt)

    def start(self, *turns, tests=COMPILES, flags=()):
        """Each of `turns` is the shell command that the coder runs, the next time that it is asked."""
        count = self.project.file.with_suffix(".turns")
        cases = " ".join(f"{number}) {turn};;" for number, turn in enumerate(turns, start=1))
        script = f"echo >> {count}; case $(($(wc -l < {count}))) in {cases} esac; {AIDER_ANSWERS}"
        self.aider = self._install("aider", script)
        return self.project.start(self.project.file, "--var", f"test_command={tests}", *flags)

    def published(self, run, name="calc.py"):
        if not git(self.remote, "branch", "--list", run.branch):
            return None
        return git(self.remote, "show", f"{run.branch}:{name}") + "\n"
