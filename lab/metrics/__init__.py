"""What the metrics tests need beyond the lab's images."""
