"""Several panels and dialogs use these small widgets."""
