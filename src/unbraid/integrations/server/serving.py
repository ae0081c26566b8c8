"""Open an archive, or first make one, and serve it until interrupted."""

import errno
import hashlib
import logging
import os
import re
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

from unbraid.archive.archive import Archive
from unbraid.archive.importing.importer import Importer, Progress
from unbraid.core.errors import UnbraidError, require_extra
from unbraid.core.files import name_of
from unbraid.encoders.fetching import cache_folder
from unbraid.engine.options import AnalysisOptions, ModelChoice
from unbraid.formats import Reading, read
from unbraid.formats.archive_file import is_archive
from unbraid.models.base import TASKS

log = logging.getLogger(__name__)

DEFAULT_PORT = 8357
_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)
_SEARCH_WARMS_AFTER = 3.0


def serve(
    source: Any,
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    token: str | None = None,
    model: ModelChoice = None,
    open_browser: bool = False,
) -> None:
    """Serve an archive's page and API until interrupted.

    Args:
        source: An archive; or exports, as paths or the result of `unbraid.read`, which are first indexed
            into the cache folder.
        port: By default 8357, or a free one if that is taken.
        host: Any but a loopback address needs a token, and one is made up if none is given.
        token: What every client must present. By default UNBRAID_TOKEN.
        model: As for `analyze`, for the exports.
    """
    reading = source if isinstance(source, Reading) else read(source)
    with Server(host, port, token) as server:
        archive = archive_for(reading, AnalysisOptions.of(model, TASKS, False, 1.0, "cpu"))
        server.run(archive, name_of(reading.paths), open_browser)


def archive_for(reading: Reading, options: AnalysisOptions, progress: Progress | None = None) -> Path:
    """The archive that was named, or the one in the cache folder that these exports keep up to date."""
    paths = reading.paths
    if len(paths) == 1 and is_archive(paths[0]):
        if reading.options.channels or reading.options.since or reading.options.until:
            raise UnbraidError(f"{paths[0]} is an archive, which is served whole. Narrow it in the page.")
        if options != AnalysisOptions.of(None, TASKS, False, 1.0, "cpu"):
            log.warning("An archive is served as it was analysed. To change its models, use unbraid index.")
        return Path(paths[0])
    if not paths or "-" in paths:
        raise UnbraidError("Only files can be served. Make an archive first: unbraid index - -o chat.db")
    # With the options, so that what --private or a wider --channel once read is not shown without them.
    key = repr((sorted(os.path.realpath(path) for path in paths), reading.options))
    folder = cache_folder() / "archives"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{name_of(paths)[:40] or 'chat'}-{hashlib.sha256(key.encode()).hexdigest()[:10]}.db"
    log.info("Indexing into %s", path)
    importer = Importer(path, options)
    importer.add(reading, paths, progress)
    log.info("%s %s", reading.summary, importer.report)
    return path


def token_for(host: str, given: str | None) -> str | None:
    """None only on a loopback address."""
    from unbraid.integrations.server.guards import is_loopback

    token = given or os.environ.get("UNBRAID_TOKEN")
    if not token:
        return None if is_loopback(host) else secrets.token_urlsafe(24)
    if not _TOKEN.fullmatch(token):
        raise UnbraidError("A token needs at least 16 characters, each a letter, a digit or one of - . _ ~")
    return token


class Server:
    """Takes its port at once, so that a mistake shows before a long import and not after it."""

    def __init__(self, host: str, port: int | None, token: str | None) -> None:
        require_extra("serve", "unbraid serve", "fastapi", "uvicorn")
        self._token = token_for(host, token)
        self._socket = _listen(host, port)
        shown = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
        self.address = f"http://{f'[{shown}]' if ':' in shown else shown}:{self._socket.getsockname()[1]}/"

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def run(self, path: Path, name: str, open_browser: bool) -> None:
        import uvicorn

        from unbraid.integrations.server.app import make_app

        with Archive(path) as archive:
            app = make_app(archive, name, self._token)
            entrance = self.address + (f"?token={self._token}" if self._token else "")
            log.info("Serving at %s (Ctrl-C stops it)", entrance)
            if open_browser:
                threading.Thread(target=webbrowser.open, args=[entrance], daemon=True).start()
            # The first search loads the encoder and the vectors. The page gets to open before that.
            warming = threading.Timer(_SEARCH_WARMS_AFTER, _warm_search, [archive])
            warming.start()
            # An access log would hold the token, and what people search for.
            config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=5)
            try:
                with suppress(KeyboardInterrupt):
                    uvicorn.Server(config).run([self._socket])
            finally:
                warming.cancel()
                warming.join()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, 0)
        raise UnbraidError(f"Cannot listen on {host}: {error}. Choose another --port or --host.") from None
    # Or each small answer on a kept connection would wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_search(archive: Archive) -> None:
    try:
        archive.search("warm")
    except UnbraidError as error:
        log.warning("%s", error)
