from dexterm.cli.main import main

main()
