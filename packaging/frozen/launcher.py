"""The frozen app's entry. One program is both the `stepmotion` command and the Python that its workers start."""

import os
import runpy
import sys


def _give_children_the_users_environment() -> None:
    """The bundled libraries would otherwise replace the system's in ffmpeg and the file manager."""
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that a worker finds them again by itself
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original


if __name__ == "__main__":
    _give_children_the_users_environment()
    if sys.argv[1:4] == ["-P", "-m", "stepmotion.base.worker_main"]:
        del sys.argv[:3]
        runpy.run_module(sys.argv[0], run_name="__main__")
    else:
        from platformdirs import user_cache_path

        from stepmotion.app.cli import main

        # PyInstaller gives matplotlib, which pyvista imports, a new folder each time. It would list every font again.
        os.environ["MPLCONFIGDIR"] = str(user_cache_path("stepmotion", appauthor=False) / "matplotlib")
        sys.exit(main())
