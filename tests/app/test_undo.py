from support.window import Key, Modifier, drag_slider, press, type_into

CTRL, CTRL_SHIFT = Modifier.ControlModifier, Modifier.ControlModifier | Modifier.ShiftModifier


def test_a_drag_a_preset_and_hiding_are_one_step_each(open_in_window):
    window = open_in_window("arm")
    session = window.session

    def state():
        return session.own_values, window.pane.view.scene.shown.tolist()

    def hide():
        session.marking.select([session.document.find("jib")])
        press(window, Key.Key_H)

    states = [state()]
    for change in (
        lambda: drag_slider(window.pose.rows["yaw"].slider, 90),
        lambda: session.set_pose(session.document.poses["far"]),
        hide,
    ):
        change()
        window.pane.view.setFocus()
        states.append(state())
    assert not window.menus.actions["edit.redo"].isEnabled()

    for expected in states[-2::-1]:
        press(window, Key.Key_Z, CTRL)
        assert state() == expected
    assert not window.menus.actions["edit.undo"].isEnabled()
    for expected in states[1:3]:
        press(window, Key.Key_Z, CTRL_SHIFT)
        assert state() == expected

    type_into(window.pose.rows["yaw"].field, "5")
    assert not session.history.can_redo
    assert not open_in_window("hinge").session.history.can_undo


def test_undo_returns_a_linkage_to_the_very_pose_that_it_had(open_in_window):
    window = open_in_window("walker")
    type_into(window.pose.rows["crank"].field, "400")
    pose = window.session.pose
    type_into(window.pose.rows["crank"].field, "-30")
    press(window, Key.Key_Z, CTRL)
    assert window.session.pose == pose
    assert window.pose.rows["crank"].slider.high == 720
