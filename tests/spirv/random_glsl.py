"""Random shaders of nested, divergent control flow, with no undefined behaviour."""

import random

VARIABLES = ["a", "b", "c", "global", "v.x", "v.y", "table[1]", "table[a & 3u]"]


def random_shader(seed):
    rng = random.Random(seed)

    def value():
        return rng.choice([*VARIABLES, f"{rng.randrange(9)}u", f"U({rng.randrange(9)})", "GROUP"])

    def expression():
        return f"({value()} {rng.choice('+-*^')} {value()})"

    def condition():
        test = f"({expression()} % 5u < {rng.randrange(1, 5)}u)"
        return rng.choice([test, test, f"({test} {rng.choice(['&&', '||'])} ++c > b)"])

    def block(depth, jumps, calls):
        return " ".join(statement(depth, jumps, calls) for _ in range(rng.randint(1, 3)))

    def statement(depth, jumps, calls):
        def inner(*more):
            return block(depth - 1, [*jumps, *more], calls)

        i, bound = f"i{depth}", rng.choice(["3u", f"({value()} & 3u)"])
        simple = [
            lambda: f"{rng.choice(VARIABLES)} {rng.choice(['=', '+='])} {expression()};",
            lambda: "{ uint t = a; a = b; b = c; c = t; }",
            lambda: f"if {condition()} {rng.choice(jumps)};",
            lambda: f"c = {rng.choice(calls)}(a, b + 1u);" if calls else "v = v.yx;",
        ]
        nested = [
            lambda: f"if {condition()} {{ {inner()} }}",
            lambda: f"if {condition()} {{ {inner()} }} else {{ {inner()} }}",
            lambda: (
                f"for (uint {i} = 0u; {i} < {bound}; {i}++) "
                f"{{ {inner('break', 'continue')} b += {i}; }}"
            ),
            lambda: (
                f"{{ uint {i} = 0u; do {{ {inner('break', 'continue')} }} "
                f"while (++{i} < {bound}); a ^= {i}; }}"
            ),
            lambda: (
                f"switch ({value()} & 3u) {{ case 0u: {inner('break')} "
                f"case 1u: {inner('break')} break; default: {inner('break')} }}"
            ),
        ]
        return rng.choice(simple + nested * 2 * (depth > 0))()

    def function(name, calls):
        return f"""uint {name}(inout uint a, uint b) {{
            uint c = 1u, table[4] = uint[](a, b, 2u, 3u); uvec2 v = uvec2(a, 7u);
            {block(3 if calls else 2, ["return b", "return a + c"], calls)}
            return c + v.x + table[b & 3u];
        }}"""

    return f"""uint global = 5u;
    {function("leaf", [])}
    {function("branch", ["leaf"])}
    void main() {{ uint a = U(0); put(branch(a, 3u)); put(leaf(a, U(1))); put(a); put(global); }}"""
