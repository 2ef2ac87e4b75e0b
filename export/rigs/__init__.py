"""These exports hold the joints too: a web page, and a robot model for ROS or MuJoCo."""
