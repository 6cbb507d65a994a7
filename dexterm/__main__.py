from dexterm.cli.scripts import dexterm

dexterm()
