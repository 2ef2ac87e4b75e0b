<?xml version="1.0"?>
<!-- $signature, which leaves this file alone from now on. Fill in the maintainer and the licence. -->
<package format="3">
  <name>$package</name>
  <version>0.1.0</version>
  <description>The URDF and the meshes of $robot</description>
  <maintainer email="maintainer@example.com">Unassigned</maintainer>
  <license>Unspecified</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>joint_state_publisher_gui</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
