"""Reply links for Gitter and Slack, which a language model chose within the threads that people labelled."""

import logging
import zlib
from dataclasses import replace
from pathlib import Path

from unbraid.corpora.files import read_json
from unbraid.corpora.labelled import TangledLog

logger = logging.getLogger(__name__)

CREDIT = "its reply links are unbraid's, and model-labelled"
_FILE = Path(__file__).with_suffix(".json")
"""For each log, its checksum and how far back each message's parent is; 0 where a thread starts."""


def with_links(log: TangledLog) -> TangledLog:
    labels = read_json(_FILE)[log.name]
    if labels["checksum"] != checksum(log):
        logger.warning("%s is not as published, so it gets no reply links.", log.name)
        return log
    return replace(log, parents={at: [at - distance] for at, distance in enumerate(labels["distances"])})


def checksum(log: TangledLog) -> int:
    return zlib.crc32(repr([(m.speaker, log.threads[at]) for at, m in enumerate(log.messages)]).encode())
