"""The worker role: a Faust app that feeds the batch function from Kafka."""
