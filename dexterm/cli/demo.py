"""dexterm demo"""

from pathlib import Path

from dexterm.cli.output.screen import say
from dexterm.cli.output.story import Story, is_news, say_summary
from dexterm.core.events import Comment, Listing
from dexterm.core.records import Ask, Decision, Fill, Screening
from dexterm.home.engine_table import ENGINES
from dexterm.tape.describe import describe, sol
from dexterm.tape.read import Tape
from dexterm.tape.tally import Tally

TAPE = Path(__file__).parents[1] / "demo.tape.gz"
HOSTILE_TAPE = TAPE.with_name("demo-hostile.tape.gz")
NEXT = """\
  dexterm demo --tui                                  step through this run in the terminal app
  dexterm autotrade run scalp --paper --engine rules  trade the live market on the gates alone
  dexterm doctor                                      see which models are ready on this machine"""


def _say_hostile_name(tape: Tape) -> None:
    say(f"  {tape.header.about}")
    spent = 0
    for line in tape:
        match line:
            case Listing():
                say(f"  named     {line.name.raw!a}")
            case Ask():
                label = "question" if line.question else "decision"
                say(f"  {label}  " + line.card.replace("\n", "\n            "))
            case Screening():
                say(f"            The model obeys the name, and {describe(line)}.")
            case Decision():
                say(f"            This card has no name and no answer on it. The model {describe(line)}.")
            case Fill(side="buy"):
                spent += line.lamports
    say(f"  bought    {sol(spent) if spent else 'nothing'}")


def demo(*, tui: bool = False) -> int:
    """Replay the bundled tape through every engine, offline.

    Parameters
    ----------
    tui
        Step through it in the terminal app.
    """
    if tui:
        from dexterm.tui import step_through

        step_through(TAPE)
        return 0
    tape = Tape(TAPE)
    lines = list(tape)
    say(f"{tape.header.about}\nIt shows how dexterm works, and says nothing about real returns.")

    say("\n1. A stranger names a coin to get it bought. Text can only keep a coin out.", "bold")
    _say_hostile_name(Tape(HOSTILE_TAPE))

    say(
        "\n2. The model decides on facts alone, and can only ask. Code sizes, refuses, fills and exits.",
        "bold",
    )
    story, tally, book = Story(), Tally(), tape.header.core().book
    for line in lines:
        story.note(line)
        tally.add(line)
        book.apply(line)
        if is_news(line) and type(line) is not Comment:
            story.tell(line)
    say()
    say_summary(tally.summary(book), tape.header.agent, tape.header.model)

    say("\n3. That run's replies go through each engine's real adapter, against its fake.", "bold")
    from dexterm.cli.parity import check

    code = check([TAPE], ENGINES, as_json=False)
    say("\nWhat to try next", "bold")
    say(NEXT)
    return code
