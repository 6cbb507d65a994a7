"""Following and avoiding wallets. The lists are a strategy's own, so each change is written to its file."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError
from dexterm.home.strategies import load_strategy, strategy_files, wallet_edits
from dexterm.home.strategies.wallet_edits import USES, ListName, SavedList
from dexterm.home.strategies.writing import as_toml
from dexterm.tape.describe import short
from dexterm.tui.dialogs import Form

if TYPE_CHECKING:
    from dexterm.tui.app import Terminal

AS_IT_IS = "uses the list as it already does"
MARKS: dict[ListName, str] = {"follow": "followed", "avoid": "avoided"}


class Following:
    def __init__(self, terminal: "Terminal") -> None:
        self._terminal, self._chosen = terminal, ""
        self._loaded = Strategy()
        self.strategy = ""  # whose lists are shown: the last one changed, or else the book's
        self.marks: dict[str, str] = {}

    def read(self) -> None:
        files, present = strategy_files(), self._terminal.link.picture.status.strategy["name"]
        self.strategy = next(name for name in (self._chosen, present, "scalp") if name in files)
        self._loaded = Strategy()
        with suppress(DextermError, OSError):  # a change to it will say what is wrong
            self._loaded = load_strategy(self.strategy)
        lists = self._loaded.wallets
        self.marks = {wallet: mark for name, mark in MARKS.items() for wallet in getattr(lists, name) or ()}

    def toggle(self, wallet: str, name: ListName) -> None:
        self.read()
        if self.marks.get(wallet) == MARKS[name]:
            about = (
                f"Take {wallet} off the {name} list of {self.strategy}. "
                "If that leaves it empty, the strategy's bounds on that list are removed too."
            )
            self._terminal.ask_consent(
                f"{name.upper()} NO MORE", about, "remove", partial(self._remove, wallet)
            )
            return
        uses = [use.words for use in USES[name]]
        fields: dict[str, str | list[str]] = {
            "Strategy": sorted(strategy_files(), key=lambda each: each != self.strategy),
            "So that it": [AS_IT_IS, *uses] if wallet_edits.uses_of(self._loaded, name) else uses,
        }
        about = (
            f"{wallet}\nIt is saved in the strategy's file, and counts from that strategy's next run. "
            "Choosing by holders also keeps out coins whose holders are not all known."
        )
        add = partial(self._add, wallet, name)
        self._terminal.offer(Form(f"{name.upper()} {short(wallet)}", about, name, fields, add))

    def _add(self, wallet: str, name: ListName, strategy: str, words: str) -> None:
        use = next((use for use in USES[name] if use.words == words), None)
        saved = wallet_edits.add(strategy, wallet, name, use)
        self._chosen = strategy
        self._terminal.flash(self._told(f"{strategy} {name}s {short(wallet)}", saved))
        self._terminal.after_a_change()

    async def _remove(self, wallet: str) -> str:
        saved = wallet_edits.remove(self.strategy, wallet)
        return self._told(f"{self.strategy} drops {short(wallet)}", saved)

    def _told(self, what: str, saved: SavedList) -> str:
        self.read()
        status = self._terminal.link.picture.status
        settings = ", ".join(f"{field} = {as_toml(value)}" for field, value in saved.uses.items())
        words = [
            f"{what} from its next run{f', with {settings}' if settings else ''}.",
            f"Saved in {saved.path}.",
        ]
        if status.running and status.strategy["name"] == self._loaded.name:
            words.append("This run keeps its lists: stop it and run it again.")
        return " ".join(words)
