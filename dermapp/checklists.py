"""The dermoscopy scoring rules, filled in from what was measured and what the clinician entered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from dermapp.features import COLORS, STRUCTURES, Abcd, tds_band
from dermapp.features.abcd import SECTORS, TDS_WEIGHTS


@dataclass(frozen=True)
class Item:
    key: str
    title: str
    weight: float = 1
    values: range = range(2)  # absent or present
    measure: Callable[[Abcd], int] | None = None


@dataclass(frozen=True)
class Rule:
    title: str
    items: tuple[Item, ...]
    band: Callable[[float], str]
    digits: int = 0


@dataclass(frozen=True)
class Answer:
    item: Item
    value: int | None
    by: Literal["measured", "clinician", "open"]

    @property
    def text(self) -> str:
        if self.value is None:
            return "not entered"
        return ("absent", "present")[self.value] if len(self.item.values) == 2 else str(self.value)


@dataclass(frozen=True)
class Score:
    rule: Rule
    answers: dict[str, Answer]

    @property
    def totals(self) -> tuple[float, ...]:
        """The total, or its lowest and highest possible values while items are open."""

        def total(end: int) -> float:
            parts = (
                a.item.weight * (a.item.values[end] if a.value is None else a.value) for a in self.answers.values()
            )
            return round(sum(parts), 1)

        return tuple(dict.fromkeys((total(0), total(-1))))

    @property
    def text(self) -> str:
        return "–".join(f"{total:.{self.rule.digits}f}" for total in self.totals)

    @property
    def bands(self) -> str:
        return " to ".join(dict.fromkeys(map(self.rule.band, self.totals)))


def _from(threshold: int) -> Callable[[float], str]:
    return lambda total: "suspicious" if total >= threshold else "low suspicion"


def _uneven(abcd: Abcd) -> int:
    """The 3-point checklist's asymmetry is of colour and structure. Shape plays no part."""
    return int(any(set(axis.asymmetric_in) - {"contour"} for axis in abcd.axes))


def _blue_or_white(abcd: Abcd) -> int:
    return int(bool({"blue_gray", "white"} & set(abcd.color_names)))


STOLZ = Rule(
    "Stolz's ABCD",
    (
        Item("asymmetry", "A: asymmetry", TDS_WEIGHTS["asymmetry"], range(3), lambda abcd: abcd.asymmetry),
        Item("border", "B: abrupt border", TDS_WEIGHTS["border"], range(SECTORS + 1), lambda abcd: abcd.border),
        Item("colors", "C: colours", TDS_WEIGHTS["colors"], range(1, len(COLORS) + 1), lambda abcd: abcd.colors),
        Item("structures", "D: structures", TDS_WEIGHTS["structures"], range(1, len(STRUCTURES) + 1)),
    ),
    tds_band,
    digits=1,
)
THREE_POINT = Rule(
    "3-point checklist",
    (
        Item("uneven", "Asymmetry of colour or structure", measure=_uneven),
        Item("network", "Atypical network"),
        Item("blue_white", "Blue-white structures", measure=_blue_or_white),
    ),
    _from(2),
)
SEVEN_POINT = Rule(
    "7-point checklist",
    (
        Item("network", "Atypical network", 2),
        Item("veil", "Blue-whitish veil", 2),
        Item("vessels", "Atypical vessels", 2),
        Item("streaks", "Irregular streaks"),
        Item("dots", "Irregular dots or globules"),
        Item("blotches", "Irregular blotches"),
        Item("regression", "Regression structures"),
    ),
    _from(3),
)
RULES = (STOLZ, THREE_POINT, SEVEN_POINT)
#: What a clinician may enter. Two rules share the atypical network, so it is entered once.
ALLOWED = {item.key: item.values for rule in RULES for item in rule.items}


def score(rule: Rule, abcd: Abcd, entries: Mapping[str, int]) -> Score:
    """An entry overrules a measurement."""

    def answer(item: Item) -> Answer:
        if item.key in entries:
            return Answer(item, entries[item.key], "clinician")
        return Answer(item, item.measure(abcd), "measured") if item.measure else Answer(item, None, "open")

    return Score(rule, {item.key: answer(item) for item in rule.items})
