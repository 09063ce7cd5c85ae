"""Manifests and BUILD.yaml: which cases there are, with what data, for which targets."""
