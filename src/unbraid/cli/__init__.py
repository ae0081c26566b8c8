"""The unbraid command. Modules here import lazily, so that help is instant."""
