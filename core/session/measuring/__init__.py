"""The measurements on screen, and the work that goes on for them in the background."""
