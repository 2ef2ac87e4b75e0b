from stepmotion.core.checks.clash.frames import CheckedFrames


def test_frames_are_told_in_four_digits_or_as_many_as_part_them():
    motion = CheckedFrames(None, [-29.814239, 1000.01, 1000.02], "mm", "slide")
    assert motion.describe(0, 0) == "at slide = -29.81 mm"
    assert motion.describe(0, 1) == "from slide = -29.81 to 1000 mm"
    assert motion.describe(1, 2) == "from slide = 1000.01 to 1000.02 mm"
