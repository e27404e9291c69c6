from claimwatch.cli.main import main

main()
