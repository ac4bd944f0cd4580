"""Drawing worlds at random, many at a time, and what can be said from them."""
