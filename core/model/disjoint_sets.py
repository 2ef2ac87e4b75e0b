"""These sets of numbers can be joined. Each set is known by its lowest member."""


class DisjointSets:
    def __init__(self) -> None:
        self._lower: dict[int, int] = {}  # leads from each member towards the lowest of its set

    def lowest(self, member: int) -> int:
        path = []
        while member in self._lower:
            path.append(member)
            member = self._lower[member]
        self._lower.update(dict.fromkeys(path, member))
        return member

    def join(self, one: int, other: int) -> bool:
        """Make one set of the two members' sets, and say whether they were apart."""
        low, high = sorted((self.lowest(one), self.lowest(other)))
        if low != high:
            self._lower[high] = low
        return low != high
