"""The bundled networks, installed as the package symbn_examples."""
