"""The menus, the toolbar and the keys are built from one table of actions."""
