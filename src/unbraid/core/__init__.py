"""Messages, windows and errors: what every other package builds on."""
