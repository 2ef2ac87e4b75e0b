"""Exported robots in other people's loaders."""

import mujoco
import numpy as np
import yourdfpy

from stepmotion.core.model.upright import upright_turn

mujoco.set_mju_user_warning(print)  # or it leaves a log in the working folder


class Simulation:
    def __init__(self, path):
        self.model = mujoco.MjModel.from_xml_path(str(path))
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)

    def go_to(self, key):
        mujoco.mj_resetDataKeyframe(self.model, self.data, self.model.key(key).id)
        mujoco.mj_forward(self.model, self.data)

    def frame(self, body):
        frame, found = np.eye(4), self.data.body(body)
        frame[:3, :3], frame[:3, 3] = found.xmat.reshape(3, 3), found.xpos
        return frame

    def body_of(self, part):
        return self.model.body(self.model.geom(part).bodyid[0]).name

    def vertices(self, geom):
        mesh, placed = self.model.mesh(self.model.geom(geom).dataid[0]), self.data.geom(geom)
        own = self.model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        return own @ placed.xmat.reshape(3, 3).T + placed.xpos

    @property
    def residuals(self):
        return self.data.efc_pos[self.data.efc_type == mujoco.mjtConstraint.mjCNSTR_EQUALITY]

    def run(self, seconds, control=None):
        """Return the worst miss of any equality on the way. `control` gives the targets for a time."""
        worst = 0.0
        for _ in range(round(seconds / self.model.opt.timestep)):
            if control:
                self.data.ctrl[:] = control(self.data.time)
            mujoco.mj_step(self.model, self.data)
            worst = max(worst, np.abs(self.residuals).max(initial=0))
        assert not self.data.warning.number.any()
        return worst


def load_urdf(folder, with_meshes=False):
    (path,) = folder.rglob("*.urdf")
    return yourdfpy.URDF.load(str(path), load_meshes=with_meshes)


def in_metres(document, matrices):
    """Return our world motions as a simulator has them: with Z up."""
    change = np.eye(4)
    change[:3, :3] = upright_turn(document.up) / 1000
    return change @ matrices @ np.linalg.inv(change)


def motions_from_zero(document, pose):
    posed, at_zero = (document.frame(one).delta for one in (pose, document.graph.rest))
    return in_metres(document, posed @ np.linalg.inv(at_zero))
