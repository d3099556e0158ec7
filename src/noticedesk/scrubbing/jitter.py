"""New amounts near the old ones, between which the same sums hold."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, count
from random import Random

_FEW = 40  # Up to this many amounts, any two or three are tried as a sum.
_VERY_FEW = 12  # And up to this many, any number of them.
_SHORT_COLUMN = 150
_TRIES = 300

Sum = dict[int, int]  # How many times each amount is taken, so that the whole comes to zero.


@dataclass(frozen=True)
class AmountLine:
    """The amounts on one line of a text, with the line's other words."""

    cents: tuple[int, ...]
    words: frozenset[str]


def jittered(lines: Sequence[AmountLine], random: Random) -> dict[int, int]:
    """A new amount for each old one, in cents. Zero stays, and whole dollars stay whole where the sums allow."""
    old = sorted({cents for line in lines for cents in line.cents} - {0})
    sums = list(_sums(lines, set(old)))
    derived = _solved(sums)
    for attempt in range(_TRIES):
        # Each amount also moves by itself, so that knowing a fee does not give the others away.
        factor, spread = 1 + random.choice((-1, 1)) * random.uniform(0.06, 0.2), 0.05 * 0.99**attempt
        new, taken = {}, set(old)
        for cents in (cents for cents in old if cents not in derived):
            new[cents] = _near(cents, factor + random.uniform(-spread, spread), taken)
            taken.add(new[cents])
        new |= {total: _value(terms, new) for total, terms in derived.items()}
        keeps_widths = attempt > _TRIES / 2 or all(len(str(new[cents])) <= len(str(cents)) for cents in old)
        are_new = min(new.values(), default=1) > 0 and len({*old, *new.values()}) == 2 * len(old)
        if keeps_widths and are_new and not any(_value(equation, new) for equation in sums):
            return new | {0: 0}
    # A whole multiple keeps every sum.
    times = next(times for times in count(2) if set(old).isdisjoint(cents * times for cents in old))
    return {cents: cents * times for cents in (0, *old)}


def _value(terms: Sum, new: dict[int, int]) -> int:
    return sum(new[cents] * times for cents, times in terms.items())


def _near(cents: int, factor: float, taken: set[int]) -> int:
    step = 100 if cents % 100 == 0 else 1
    new = max(1, round(cents * factor / step)) * step
    while new in taken or (step == 1 and new % 100 == 0):
        new += step
    return new


def _sums(lines: Sequence[AmountLine], amounts: set[int]) -> Iterator[Sum]:
    groups = (tuple(terms) for terms in _groups(lines, amounts) if len(terms) > 1 and sum(terms) in amounts)
    return ({**Counter(terms), sum(terms): -1} for terms in dict.fromkeys(groups))


def _groups(lines: Sequence[AmountLine], amounts: set[int]) -> Iterator[Sequence[int]]:
    """Amounts that may have been added up, likeliest first. A sum that holds by chance does no harm."""
    columns = defaultdict(list)
    for line in lines:
        for at, cents in enumerate(line.cents):
            # A column may be totalled whole, or only its rows that say "DR".
            for word in ("", *sorted(line.words)) if cents else ():
                columns[at, len(line.cents), word].append(cents)
    for column in columns.values():
        for start in range(len(column) if len(column) <= _SHORT_COLUMN else 1):
            ends = (end for end, total in enumerate(accumulate(column[start:]), start + 1) if total in amounts)
            yield from (column[start:end] for end in ends)
    for line in lines:
        yield from combinations(filter(None, line.cents[:_VERY_FEW]), 2)
    written = Counter(cents for line in lines for cents in line.cents if cents)
    if len(amounts) <= _FEW:
        yield from ((cents, cents) for cents, times in written.items() if times > 1)
        for size in range(2, len(amounts) if len(amounts) <= _VERY_FEW else 4):
            yield from combinations(written, size)


def _solved(sums: Sequence[Sum]) -> dict[int, Sum]:
    """By elimination: the amounts that follow from others, each in terms of those that are free."""
    derived: dict[int, Sum] = {}
    for equation in sums:
        equation = _substituted(equation, derived)
        if pivot := max((cents for cents, times in equation.items() if abs(times) == 1), default=0):
            sign = -equation.pop(pivot)
            solution = {pivot: {cents: sign * times for cents, times in equation.items()}}
            derived = {
                total: _substituted(terms, solution) if pivot in terms else terms for total, terms in derived.items()
            } | solution
    return derived


def _substituted(terms: Sum, derived: dict[int, Sum]) -> Sum:
    result: Counter[int] = Counter()
    for cents, times in terms.items():
        for term, inner in derived.get(cents, {cents: 1}).items():
            result[term] += times * inner
    return {cents: times for cents, times in result.items() if times}
