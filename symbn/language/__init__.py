"""From text to networks and questions, and back."""
