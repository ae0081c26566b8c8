"""Find the threads, discourse relations and topics in a chat log or transcript."""
