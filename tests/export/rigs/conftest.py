import os

os.environ["MUJOCO_GL"] = "disable"  # nothing is drawn with it, and its OpenGL must not meet Qt's
