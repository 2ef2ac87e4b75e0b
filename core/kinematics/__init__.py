"""The joint graph's forward kinematics turn joint values into the motion of the leaves. Nothing here solves."""
