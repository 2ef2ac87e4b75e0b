"""These types hold the mass, centre and inertia of rigid things, one or many at a time."""

from typing import Any, NamedTuple

import numpy as np

from ..model.geometry import Bools, Floats, Ints

M_PER_MM = 1e-3


class Inertia(NamedTuple):
    """The inertia is that of one rigid thing, in the axes of the world."""

    kg: float
    center_mm: Floats  # (3,)
    tensor: Floats  # (3, 3) about the centre, in kg m²; off the diagonal it has the tensor's signs, as URDF does

    def to_json(self) -> dict[str, Any]:
        return {"kg": self.kg, "center": (self.center_mm + 0.0).tolist(), "inertia": (self.tensor + 0.0).tolist()}


class MassMoments(NamedTuple):
    """Each row is a mass or a volume. Unlike inertia, second moments go through a mirror or a stretch as they are."""

    amounts: Floats  # (n,)
    centers_mm: Floats  # (n, 3)
    spreads_mm2: Floats  # (n, 3, 3): the mean of r rᵀ, with r from the centre

    @classmethod
    def at_points(cls, amounts: Floats, points_mm: Floats) -> "MassMoments":
        return cls(amounts, np.reshape(points_mm, (-1, 3)), np.zeros((len(amounts), 3, 3)))

    def among(self, rows: Bools | Ints) -> "MassMoments":
        return MassMoments(self.amounts[rows], self.centers_mm[rows], self.spreads_mm2[rows])

    def joined(self, other: "MassMoments") -> "MassMoments":
        return MassMoments(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def moved(self, matrices: Floats) -> "MassMoments":
        """Return them after one 4 × 4 transform each. The amounts stay as they are."""
        linear = matrices[:, :3, :3]
        centers = np.einsum("nij,nj->ni", linear, self.centers_mm) + matrices[:, :3, 3]
        return MassMoments(self.amounts, centers, linear @ self.spreads_mm2 @ linear.transpose(0, 2, 1))

    def gathered(self, owners: Ints, count: int) -> "MassMoments":
        """Return one row for each owner. An owner of −1 is the last."""
        amounts, centers, spreads = np.zeros(count), np.zeros((count, 3)), np.zeros((count, 3, 3))
        np.add.at(amounts, owners, self.amounts)
        shares = self.amounts / np.where(amounts != 0, amounts, 1)[owners]
        np.add.at(centers, owners, shares[:, None] * self.centers_mm)
        offsets = self.centers_mm - centers[owners]
        np.add.at(spreads, owners, shares[:, None, None] * (self.spreads_mm2 + offsets[:, :, None] * offsets[:, None]))
        return MassMoments(amounts, centers, spreads)

    def merged(self) -> "MassMoments":
        return self.gathered(np.zeros(len(self.amounts), int), 1)

    @property
    def tensors(self) -> Floats:
        """The tensors are (n, 3, 3), and are in kg m² if the amounts are in kg."""
        moments = self.spreads_mm2 * (self.amounts * M_PER_MM**2)[:, None, None]
        return np.trace(moments, axis1=1, axis2=2)[:, None, None] * np.eye(3) - moments

    def total(self) -> Inertia:
        whole = self.merged()
        return Inertia(float(whole.amounts[0]), whole.centers_mm[0], whole.tensors[0])


def spread_of(tensor: Floats, amount: float) -> Floats:
    """Return the spread that gives an amount this tensor of inertia, in the same units of length."""
    return (np.trace(tensor) / 2 * np.eye(3) - (tensor + tensor.T) / 2) / (amount or 1)
