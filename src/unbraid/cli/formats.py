import shutil


def formats() -> None:
    """List the formats that are read, and how to export each."""
    from unbraid.formats.catalogue import list_formats
    from unbraid.outputs.tables import as_grid

    rows = [[each.title, each.name, each.export] for each in list_formats()]
    print(
        as_grid([["Source", "--format", "How to export it"], *rows], width=shutil.get_terminal_size().columns)
    )
