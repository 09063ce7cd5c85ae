"""What the plug-in registers with pytest: collecting cases, driving them, recording results."""
