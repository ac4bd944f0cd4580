"""Documents as data, and the renderers that spell them."""
