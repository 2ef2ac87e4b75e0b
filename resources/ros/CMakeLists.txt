# $signature, which leaves this file alone from now on.
cmake_minimum_required(VERSION 3.10)
project($package)

find_package(ament_cmake REQUIRED)
install(DIRECTORY launch meshes rviz urdf DESTINATION share/$${PROJECT_NAME})
ament_package()
