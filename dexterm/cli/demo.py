"""dexterm demo"""

from pathlib import Path

from dexterm.cli.output.screen import say
from dexterm.cli.output.story import Story, is_news, say_summary
from dexterm.core.events import Comment, Listing
from dexterm.core.firewall import wrap
from dexterm.core.records import Ask
from dexterm.home.engine_table import ENGINES
from dexterm.tape.read import Tape
from dexterm.tape.tally import Tally

TAPE = Path(__file__).parents[1] / "demo.tape.gz"
NEXT = """\
  dexterm demo --tui                                  step through this run in the terminal app
  dexterm autotrade run scalp --paper --engine rules  trade the live market on the gates alone
  dexterm doctor                                      see which models are ready on this machine"""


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

    say("\n1. A stranger names a coin. The name never reaches the model's decision.", "bold")
    names = {line.mint: line.name for line in lines if type(line) is Listing}
    asks = (line for line in lines if type(line) is Ask)
    hostile = max(asks, key=lambda ask: wrap(names[ask.mint], "name").count("&"))
    say(f"  named  {names[hostile.mint].raw!a}")
    say("  card   " + hostile.card.replace("\n", "\n         "))

    say("\n2. The model can only ask. Code cuts the size, refuses, fills and exits.", "bold")
    story, tally, book = Story(), Tally(), tape.header.core().book
    for line in lines:
        story.note(line)
        tally.add(line)
        book.apply(line)
        if is_news(line) and type(line) is not Comment:
            story.tell(line)
    say()
    say_summary(tally.summary(book), tape.header.agent, tape.header.model)

    say("\n3. The same replies go through each engine's real adapter, against its fake.", "bold")
    from dexterm.cli.parity import check

    code = check([TAPE], ENGINES, as_json=False)
    say("\nWhat to try next", "bold")
    say(NEXT)
    return code
