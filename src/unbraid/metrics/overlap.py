"""Precision, recall and F1 from counts."""


def percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


def f1(matched: float, predicted: float, gold: float) -> float:
    return percent(2 * matched, predicted + gold)


def precision_recall_f1(prefix: str, matched: float, predicted: float, gold: float) -> dict[str, float]:
    return {
        f"{prefix}_p": percent(matched, predicted),
        f"{prefix}_r": percent(matched, gold),
        f"{prefix}_f1": f1(matched, predicted, gold),
    }
