"""Find unusual days and hours, group them into episodes, and tell the team."""
