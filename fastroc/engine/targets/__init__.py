"""Many classes or tasks, each of which is a binary problem; and the averages over them."""
