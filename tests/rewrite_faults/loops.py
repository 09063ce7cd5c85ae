"""Running a WHILE_LOOP with a fault in its iterations."""

MOST_ITERATIONS = 10_000
"""Where a loop is cut short, since a fault that spoils its counter could make it endless."""


def region_results(loop, region, arguments):
    results = loop.scope.walker.run(region, dict(zip(region.inputs, arguments, strict=True)))
    return [results[name] for name in region.outputs]


def looped(loop, iteration):
    """Run a loop with `iteration`, which gives the next carried arrays, in place of its body."""
    carried = [one.data for one in loop.operands]
    for _ in range(MOST_ITERATIONS):
        if not region_results(loop, loop.cond_graph, carried)[0].item():
            break
        carried = iteration(carried)
    return carried
