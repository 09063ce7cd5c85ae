"""One module for each command of `tosa-harness`, with `declare(parser)` and `main(arguments)`."""
