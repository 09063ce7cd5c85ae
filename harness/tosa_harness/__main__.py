import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the working folder, where a stray file would shadow what we import

    from tosa_harness.cli import main

    sys.exit(main())
