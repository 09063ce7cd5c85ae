"""Results as people read them: on the terminal, in Markdown and as HTML."""
