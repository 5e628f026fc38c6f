from companion_tui.cli import main

main()
