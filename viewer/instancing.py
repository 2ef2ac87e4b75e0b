"""The leaves are sorted into blocks. A block's geometry is stored once, and drawn once for each of its instances."""

from bisect import bisect_left

import numpy as np

from ..core.model.geometry import Ints, groups


def plan_blocks(kinds: Ints, triangle_counts: Ints, block_size: int) -> list[Ints]:
    """Return each block as (instances, parts) leaves, of which a column is all of one kind.

    A draw costs the CPU the same however little it holds, so a block is not one mesh but about `block_size` triangles:
    a thousand screws may be ten instances of a hundred. What is left over at last has one instance.
    """
    blocks, waiting = [], [leaves for _, leaves in groups(kinds)]
    while waiting:
        copies = np.array([len(leaves) for leaves in waiting])
        instances = _most_instances(copies, triangle_counts[[leaves[0] for leaves in waiting]], block_size)
        taken = (copies - copies % instances).tolist()
        block = np.hstack([one[:count].reshape(instances, -1) for one, count in zip(waiting, taken, strict=True)])
        blocks += _split(block, triangle_counts[block[0]], block_size)
        waiting = [one[count:] for one, count in zip(waiting, taken, strict=True) if count < len(one)]
    return blocks


def _most_instances(copies: Ints, sizes: Ints, block_size: int) -> int:
    """Return among how many instances the copies can be shared, so that each still fills a block."""
    return 1 + bisect_left(range(2, copies.max() + 1), True, key=lambda count: sizes @ (copies // count) < block_size)


def _split(block: Ints, sizes: Ints, block_size: int) -> list[Ints]:
    share_of = (np.cumsum(sizes) - sizes) * max(round(sizes.sum() / block_size), 1) // (sizes.sum() + 1)
    return [block[:, parts] for _, parts in groups(share_of)]
