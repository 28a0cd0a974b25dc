"""The version of all of Winnow. It stands here because pip sees only the lab's folder; CMake reads it too."""
VERSION = "0.2.0"
