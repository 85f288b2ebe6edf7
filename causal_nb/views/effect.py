"""An effect in words. The first line is the answer, and the rest is what it rests on."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import TYPE_CHECKING

from causal_nb.events import figure, listing
from causal_nb.graph.io import on_one_line
from causal_nb.graph.separation import route

if TYPE_CHECKING:
    from causal_nb.analysis.effect import Effect

PRINTED = 6  # items of a list


def describe(effect: "Effect") -> str:
    lines = [*_answer(effect), effect.remedy, f"Unadjusted, the rows show {_spelt(effect.unadjusted)}."]
    lines += [*_paths(effect), effect.sensitivity, *(f"Note: {note}" for note in effect.notes)]
    return "\n".join(line if line.isprintable() else on_one_line(line) for line in lines if line)


def _answer(effect: "Effect") -> Iterator[str]:
    asked, first, held = effect.asked, effect.ways[0], listing(effect.adjusted_for, 20)
    interval = f"{100 * (1 - asked.alpha):g}% interval"
    if effect.fitted:
        yield f"{effect.subject}: {_spelt(effect.estimates[0], f'{interval} ')}."
        yield f"Adjusted for: {held}."
        if len(asked.choices) > 2 and effect.curve is not None:
            levels = [f"{level}: {_spelt(row)}" for level, *row in effect.curve.drop(asked.levels[0]).itertuples()]
            yield from _list(f"Each level against {asked.levels[0]}:", levels, ".curve")
    elif effect.estimate is not None:
        yield f"{effect.subject}: 0, because {first.zero}."
    elif len(effect.ways) == 1:
        why = first.blame or f"Once adjusted for {held}, too few rows differ in {effect.x} to compare."
        yield f"{effect.subject}: these rows cannot tell. {why}"
    else:
        span = "The {}s span {} to {}.".format(interval, *map(_signed, effect.interval))
        yield f"{effect.subject}: the graph does not settle it. {first.blame or span}"
        cases = []
        for way, (assuming, *found, names) in zip(effect.ways, effect.cases.itertuples(index=False)):
            size = "any size" if isnan(found[0]) else f"{_spelt(found)}, adjusted for {listing(names)}"
            cases.append(f"with {assuming}: {0 if way.zero else size}")
        cases.sort(key=lambda case: not case.endswith(": 0"))  # a zero stretches the span, so it must be in sight
        yield from _list("The possible effects:", cases, ".cases")


def _paths(effect: "Effect") -> Iterator[str]:
    carrying = [route(effect.graph, path) for path in effect.causal_paths]
    yield from _list(f"Paths that {'carry' if effect.fitted else 'may carry'} the effect:", carrying)
    if effect.fitted:
        blocked = [f"{path.route}: blocked, as {path.why}" for path in effect.backdoor_paths if not path.open]
        yield from _list("Backdoor paths:", blocked)
    if effect.estimate is None or effect.fitted:
        reasons = [f"{node}, which {reason}" for node, reason in effect.must_not_adjust.items()]
        title = "Do not adjust for:" if effect.fitted else "While that is open, it is not safe to adjust for:"
        yield from _list(title, reasons, ".must_not_adjust")


def _signed(value: float) -> str:
    return "+" * (value > 0) + figure(value)


def _spelt(found: Sequence[float], interval: str = "") -> str:
    value, low, high = map(_signed, found[:3])
    return "no figure" if isnan(found[0]) else f"{value} ({interval}{low} to {high})"


def _list(title: str, items: list[str], rest: str = "") -> list[str]:
    if len(items) > PRINTED + 1:
        items = [*items[:PRINTED], f"… and {len(items) - PRINTED} more, in {rest}"]
    return [title, *(f"  {item}" for item in items)] if items else []
