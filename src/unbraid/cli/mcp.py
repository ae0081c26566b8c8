from unbraid.cli.options import ArchivePath


def mcp(archive: ArchivePath) -> None:
    """Let an AI assistant search and read an archive, as an MCP server on standard input and output.

    It changes nothing, and opens no port.
    """
    from unbraid.archive.archive import Archive
    from unbraid.integrations.mcp import mcp_server

    with Archive(archive) as opened:
        mcp_server(opened).run()
