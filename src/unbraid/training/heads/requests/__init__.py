"""Training the request heads."""
