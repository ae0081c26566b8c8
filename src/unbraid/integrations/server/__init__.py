"""`unbraid serve`: an archive over HTTP, with the page that reads it."""
