pytest_plugins = ["tosa_harness.plugin"]
