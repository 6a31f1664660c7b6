from lit_rl.cli.main import main

main()
