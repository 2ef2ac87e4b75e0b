"""The motion of a USD stage is read through the optional `usd-core`. Only this package imports it."""

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
