"""An invented sample of posts. None of its accounts, places or events exists."""

DATASET = "demo"
