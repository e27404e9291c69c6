"""Sources of posts: files and live feeds, and Kafka, which carries them in a cluster."""
