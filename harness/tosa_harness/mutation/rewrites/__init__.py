"""The mutator `rewrites`, which plants wrong rewrites of graphs in the oracle.

The *oracle* is our own numpy version of each operator. A compiler with a wrong rewrite computes as
the oracle does, except at the nodes that the rewrite matches. Start at `mutator.py`. `kinds.py` has
the kinds of rewrite, `sites.py` what they see of a graph, and `running.py` runs a graph with one.
"""
