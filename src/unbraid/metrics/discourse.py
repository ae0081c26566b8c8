"""F1 over the discourse arcs of all dialogues, pooled. A repeated arc counts once."""

from collections import Counter
from collections.abc import Hashable, Sequence, Set

from unbraid.corpora.labelled import Arc, Dialogue
from unbraid.metrics.overlap import f1, percent

ROOT = -1


def score_arcs(dialogues: Sequence[Dialogue], predicted: Sequence[Sequence[Arc]]) -> dict[str, float]:
    """`link_f1_with_root` adds an arc from a root to each parentless unit, as some papers do."""
    gold, found = _pooled(dialogues, predicted)
    gold_links, found_links = _links(gold), _links(found)
    units = {
        (number, unit) for number, dialogue in enumerate(dialogues) for unit in range(len(dialogue.messages))
    }
    return {
        "link_f1": _set_f1(found_links, gold_links),
        "link_f1_with_root": _set_f1(_with_root(found_links, units), _with_root(gold_links, units)),
        "relation_f1": _set_f1(found, gold),
    }


def score_by_relation(
    dialogues: Sequence[Dialogue], predicted: Sequence[Sequence[Arc]]
) -> dict[str, dict[str, float]]:
    """For each gold relation, commonest first: its arcs, how many are linked, and link+relation scores."""
    gold, found = _pooled(dialogues, predicted)
    found_links = _links(found)
    gold_count, found_count, matched = (
        Counter(arc.relation for _, arc in arcs) for arcs in (gold, found, gold & found)
    )
    linked = Counter(arc.relation for number, arc in gold if (number, arc.head, arc.dependent) in found_links)
    return {
        relation: {
            "arcs": count,
            "link_r": percent(linked[relation], count),
            "relation_p": percent(matched[relation], found_count[relation]),
            "relation_r": percent(matched[relation], count),
            "relation_f1": f1(matched[relation], found_count[relation], count),
        }
        for relation, count in sorted(gold_count.items(), key=lambda item: (-item[1], item[0]))
    }


def _pooled(
    dialogues: Sequence[Dialogue], predicted: Sequence[Sequence[Arc]]
) -> tuple[set[tuple[int, Arc]], set[tuple[int, Arc]]]:
    pairs = list(enumerate(zip(dialogues, predicted, strict=True)))
    return (
        {(number, arc) for number, (dialogue, _) in pairs for arc in dialogue.arcs},
        {(number, arc) for number, (_, arcs) in pairs for arc in arcs},
    )


def _links(arcs: set[tuple[int, Arc]]) -> set[tuple[int, int, int]]:
    return {(number, arc.head, arc.dependent) for number, arc in arcs}


def _with_root(links: set[tuple[int, int, int]], units: set[tuple[int, int]]) -> set[tuple[int, int, int]]:
    parentless = units - {(number, dependent) for number, _, dependent in links}
    return links | {(number, ROOT, unit) for number, unit in parentless}


def _set_f1(found: Set[Hashable], gold: Set[Hashable]) -> float:
    return f1(len(found & gold), len(found), len(gold))
