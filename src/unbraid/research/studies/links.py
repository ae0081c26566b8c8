"""Where a model's links go wrong: by distance, by speaker and by mention."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from unbraid.corpora.labelled import TangledLog
from unbraid.corpora.mentions import named_speakers
from unbraid.metrics.overlap import percent
from unbraid.metrics.parents import chosen_parent, parent_hits
from unbraid.outputs.tables import Row, Table
from unbraid.research.studies.comparison import Comparison

# Each band of distances, by its greatest.
BANDS = {0: "start", 1: "1", 2: "2", 5: "3-5", 10: "6-10", 20: "11-20", 50: "21-50", float("inf"): "51+"}
GROUPS = ("all", "same speaker", "mention", "neither", "start", *(f"{b} back" for b in [*BANDS.values()][1:]))


def by_distance(comparison: Comparison) -> list[Table]:
    """Accuracy by the gold link's distance, as the paper plots it, and precision by the chosen link's."""
    gold = [_band(at - max(parents)) for log in comparison.logs for at, parents in log.parents.items()]
    accuracy, precision = [Row("gold links", dict(Counter(gold)), "group")], []
    for source, predicted in comparison.predicted.items():
        hits = _hits(comparison, source)
        chosen = [
            _band(at - chosen_parent(parents, at))
            for log, parents in zip(comparison.logs, predicted, strict=True)
            for at in log.parents
        ]
        accuracy.append(Row(source, _share_right(gold, hits)))
        precision.append(Row(source, _share_right(chosen, hits)))
    columns = {band: band for band in BANDS.values()}
    title = f"{comparison.name}: right parents (%), by lines back to the"
    return [
        Table("by-gold-distance", f"{title} nearest gold parent", columns, accuracy),
        Table("by-chosen-distance", f"{title} chosen parent", columns, precision),
    ]


def errors(comparison: Comparison) -> list[Table]:
    """The first source's errors by group; then, for each other source, what it repairs and breaks."""
    groups = [each for log in comparison.logs for each in _groups(log)]
    baseline, *others = comparison.predicted

    def count(flags: list[bool]) -> Counter[str]:
        return Counter(group for flag, its in zip(flags, groups, strict=True) if flag for group in its)

    before = _hits(comparison, baseline)
    sizes, wrong = count([True] * len(groups)), count([not hit for hit in before])
    present = [group for group in GROUPS if sizes[group]]
    rows = [
        Row(
            group,
            {"messages": sizes[group], "errors": wrong[group], "rate": percent(wrong[group], sizes[group])},
            "group",
        )
        for group in present
    ]
    note = "Groups describe the nearest gold link. In a mention, either message names the other's author."
    columns = {"messages": "Messages", "errors": "Errors", "rate": "Error rate"}
    tables = [Table("errors", f"{comparison.name}: errors of {baseline}", columns, rows, [note])]

    columns = {
        "errors": "Errors",
        "repaired": "Repaired",
        "of_group": "% of the group's",
        "of_all": "% of all",
        "broken": "Newly wrong",
    }
    for source in others:
        pairs = list(zip(before, _hits(comparison, source), strict=True))
        repaired = count([now and not was for was, now in pairs])
        broken = count([was and not now for was, now in pairs])
        rows = [
            Row(
                group,
                {
                    "errors": wrong[group] - repaired[group] + broken[group],
                    "repaired": repaired[group],
                    "of_group": percent(repaired[group], wrong[group]),
                    "of_all": percent(repaired[group], wrong["all"]),
                    "broken": broken[group],
                },
                "group",
            )
            for group in present
        ]
        tables.append(Table("repairs", f"{source}, and which errors of {baseline} it repairs", columns, rows))
    return tables


def _band(distance: int) -> str:
    return next(band for greatest, band in BANDS.items() if distance <= greatest)


def _hits(comparison: Comparison, source: str) -> list[bool]:
    return [
        hit
        for hits in map(parent_hits, comparison.logs, comparison.predicted[source])
        for hit in hits.values()
    ]


def _share_right(bands: list[str], hits: list[bool]) -> dict[str, float]:
    return {
        band: 100 * fmean(hit for its, hit in zip(bands, hits, strict=True) if its == band)
        for band in BANDS.values()
        if band in bands
    }


def _groups(log: TangledLog) -> Iterator[list[str]]:
    named = named_speakers(log.messages)
    authors = [(message.speaker or "").lower() for message in log.messages]
    for reply, parents in log.parents.items():
        parent = max(parents)
        if parent == reply:
            kind = "start"
        elif authors[reply] and authors[parent] == authors[reply]:
            kind = "same speaker"
        else:
            kind = (
                "mention" if authors[parent] in named[reply] or authors[reply] in named[parent] else "neither"
            )
        yield ["all", kind] if parent == reply else ["all", kind, f"{_band(reply - parent)} back"]
