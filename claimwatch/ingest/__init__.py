"""Sources of posts: files and live feeds."""
