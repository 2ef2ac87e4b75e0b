"""The table of actions, and the menus, toolbar and keys that are built from it."""
