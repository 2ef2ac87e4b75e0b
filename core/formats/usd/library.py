"""This module imports usd-core, or says how to get it."""

from importlib import import_module
from typing import Any

from ....base.issues import UserError


def _module(name: str) -> Any:
    try:
        return import_module(f"pxr.{name}")
    except ImportError as error:
        remedy = "Install it with: pip install usd-core (it is stepmotion's extra 'usd')."
        raise UserError("usd.no_library", f"Reading USD needs the package usd-core ({error}).", remedy) from None


Gf, Sdf, Tf, Usd, UsdGeom, UsdUtils = map(_module, ("Gf", "Sdf", "Tf", "Usd", "UsdGeom", "UsdUtils"))
