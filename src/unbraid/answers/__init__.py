"""What people ask of an analysis: threads with titles, requests and chunks."""
