"""The Qt widgets. They show state and emit intent."""
