"""Limits on input, set well above what real exports need."""

MESSAGE_CHARACTERS = 1_000_000
RECORD_BYTES = 64 * 2**20
"""One line of text, or one record of a JSON export."""
NESTING = 200
"""Arrays and objects within one another."""
UNPACKED_BYTES = 64 * 2**30
"""One file in an archive."""
PACKING_RATIO = 500
"""Unpacked over packed size, for a file above `RECORD_BYTES`. Chat compresses about tenfold."""
