"""What Teams writes into a transcript of its own accord."""

import re

from unbraid.formats.parsing.speakers import looks_like_name

_TRANSCRIBING = re.compile(
    r".{0,100}(?:(?:started|stopped) transcription"
    r"|hat die Transkription (?:gestartet|gestoppt|beendet|angehalten)"
    r"|a (?:démarré|commencé|arrêté) la transcription"
    r"|(?:inició|detuvo|ha iniciado|ha detenido) la transcripción"
    r"|(?:iniciou|começou|parou|interrompeu) a transcrição"
    r"|(?:ha (?:avviato|interrotto|arrestato) la trascrizione|trascrizione (?:avviata|arrestata))"
    r"|(?:heeft (?:de )?transcriptie|transcriptie is) (?:gestart|gestopt)"
    r"|(?:начал|остановил)\S{0,3} транскри\w{1,12}"
    r"|文字起こしを(?:開始|停止)しました|已?(?:开始|停止)(?:听录|转录)|已?(?:開始|停止)謄寫)"
)
_MOVING = re.compile(r"(.+) (?:joined|left) the meeting")


def is_notice(line: str) -> bool:
    if len(line) > 150:
        return False
    moved = _MOVING.fullmatch(line)
    return looks_like_name(moved[1]) if moved else _TRANSCRIBING.fullmatch(line) is not None
