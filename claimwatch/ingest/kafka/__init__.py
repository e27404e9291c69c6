"""Kafka: its settings, the format of messages, the producer and the dead letters."""
