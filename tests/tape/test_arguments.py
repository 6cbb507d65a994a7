"""Files that are not what a command wants, and names that a shell would act on."""

import os
import shlex

import pytest

from dexterm.tape.format import Header
from dexterm.tape.write import write_tape
from tests.tape.samples import MARKET

BACKTEST = ("autotrade", "run", "momentum", "--paper", "--engine", "rules", "--market")


def test_an_out_in_a_missing_folder_is_refused_before_the_market_is_read(dexterm):
    for command in (BACKTEST, ("tape", "import")):
        refused = dexterm(*command, "absent.csv", "--out", "nowhere/run.tape")
        assert refused.code == 1 and "nowhere/run.tape is in a folder that does not exist" in refused.err


def test_a_pipe_is_refused_and_not_half_read(dexterm):
    os.mkfifo("trades.csv")
    assert "trades.csv is a pipe" in dexterm(*BACKTEST, "trades.csv").err


def test_a_chat_as_a_market_is_not_called_damaged(dexterm, tmp_path):
    (tmp_path / "chat.tape").write_text('{"format":"dexterm.tape/1","holds":"chat"}\n{"kind":"text","t":1}\n')
    assert "chat.tape holds a chat, and no trades" in dexterm(*BACKTEST, "chat.tape").err


def test_a_column_is_not_silently_ignored_on_a_tape(dexterm, tape):
    assert dexterm(*BACKTEST, tape, "--column", "mint=ca").code == 2


@pytest.mark.parametrize("command", [["parity"], ["tape", "bless", "--dry-run"]])
def test_the_tape_in_a_folder_that_holds_no_run_is_named(dexterm, tmp_path, command):
    write_tape(tmp_path / "prices.tape", Header(holds="market"), MARKET)
    assert "prices.tape holds a market" in dexterm(*command, tmp_path).err


@pytest.mark.parametrize("command", [["parity"], ["tape", "verify"]])
def test_an_empty_folder_does_not_pass_beside_a_good_tape(dexterm, tape, tmp_path, command):
    (tmp_path / "empty").mkdir()
    refused = dexterm(*command, tape, "empty")
    assert refused.code == 1 and "empty holds no tape" in refused.err


def test_the_command_that_a_run_suggests_can_be_pasted(dexterm, tape):
    said = dexterm(*BACKTEST, tape, "--out", "my $(run).tape").out
    assert shlex.split(said.partition("Check it:")[2]) == ["dexterm", "replay", "my $(run).tape"]
