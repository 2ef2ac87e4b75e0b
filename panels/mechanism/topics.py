"""The tabs of the plots. They stand apart from the plots, whose libraries load only when one is first shown."""

from typing import Literal

Topic = Literal["Motion", "Motors", "Joints"]
