"""The page on which a person codes answers, to teach the coder and to measure it."""
