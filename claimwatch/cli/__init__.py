"""The `claimwatch` command. Heavy imports wait inside functions, to keep `--help` quick."""
