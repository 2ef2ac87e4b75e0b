"""The entities of a parsed file, before they become shapes."""

from collections.abc import Iterator
from typing import Any

Model = Any


def entities_of(model: Model, kind: Any) -> Iterator[Any]:
    found = model.Entities()
    found.SelectType(kind.get_type_descriptor_s(), True)
    found.Start()
    while found.More():
        yield found.Value()
        found.Next()
