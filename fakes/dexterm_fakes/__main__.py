from dexterm_fakes.cli import main

main()
