"""What several readers share: JSON, tables, captions and documents."""
