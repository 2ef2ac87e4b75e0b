"""CPU time of Find Joints, with the meshes cached: `python benchmarks/rigs.py MODEL…`. A model may be in xz."""

import lzma
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from stepmotion import core


def measure(path: Path) -> None:
    core.open_document(path).close()  # fills the cache
    started = time.process_time()
    report = core.rig(path)
    took_s, parts = time.process_time() - started, sum(len(link["parts"]) for link in report["links"])
    print(f"{path.stem:28}{parts:7,} parts{len(report['joints']):5} joints{took_s:7.2f} s", flush=True)


def main() -> None:
    with TemporaryDirectory() as folder:
        for path in map(Path, sys.argv[1:]):
            if path.suffix == ".xz":
                unpacked = Path(folder, path.stem)
                unpacked.write_bytes(lzma.decompress(path.read_bytes()))
            measure(Path(folder, path.stem) if path.suffix == ".xz" else path)


if __name__ == "__main__":
    main()
