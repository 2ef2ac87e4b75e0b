"""Names by which people can tell parts apart."""

from collections import Counter
from collections.abc import Iterable

from .assembly import Occurrence


def distinct_names(occurrences: Iterable[Occurrence]) -> dict[Occurrence, str]:
    """One that shares its name with another of these is given its id too."""
    names = {one: one.name for one in occurrences}
    uses = Counter(names.values())
    return {one: name if uses[name] == 1 else f"{name} (#{one.id})" for one, name in names.items()}
