"""The mesh exports are GLB, STL and 3MF."""

from .building import build_3mf, build_glb, build_stl, check_request

__all__ = ["build_3mf", "build_glb", "build_stl", "check_request"]
