"""The tabs of the plots stand apart from the plots, whose libraries load only when one is first shown."""

from typing import Literal

Topic = Literal["Motion", "Motors", "Joints"]
