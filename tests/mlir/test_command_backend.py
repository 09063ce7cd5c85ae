"""`backend: command`, and the two examples."""

import os
import sys
from dataclasses import replace

import pytest

from tests.command import ROOT, SUITE, run, write
from tests.kernels.nodes import one_node
from tests.mlir.running import HERE, TOOLS
from tosa_harness import Unavailable, load_backend
from tosa_harness.case import Trial
from tosa_harness.engine.attempt import Attempt
from tosa_harness.judge.judge import Judge

EXAMPLES = ROOT / "examples" / "backends"
ABS = Trial(*one_node("abs", [("bf16", [-1.5, 2.0])]))


def program(mood):
    return ["{python}", str(HERE / "program.py"), mood, "{graph}", "{inputs}", "{outputs}"]


def python(code):
    return ["{python}", "-Sc", f"import os, sys; {code}", "{graph}", "{outputs}", "{work}"]


def attempt(trial=ABS, **options):
    return Attempt(Judge(trial), load_backend("command", **options)).once()


@pytest.mark.parametrize("format", ["tosa", "mlir"])
def test_tensors_pass_through_files_whatever_their_names(format):
    names, tensor_type = ("../a b/$(c)", "Y", "y"), ABS.graph.types["in0"]
    nodes = [replace(ABS.graph.nodes[0], inputs=names[:1], outputs=(name,)) for name in names[1:]]
    graph = replace(
        ABS.graph,
        nodes=(nodes[0], replace(nodes[1], op="exp")),
        types=dict.fromkeys(names, tensor_type),
        inputs=names[:1],
        outputs=names[1:],
    )
    trial = Trial(graph, {names[0]: ABS.inputs["in0"]})
    assert attempt(trial, format=format, run=program("right")).status == "pass"


def test_an_output_of_another_type_is_not_converted():
    assert "has type float64" in attempt(run=program("wide")).message


def test_an_earlier_runs_outputs_are_never_read(tmp_path):
    once = ["{python}", str(HERE / "program.py")]
    script = f"os.path.exists({str(tmp_path / 'ran')!r}) and sys.exit(); "
    script += f"open({str(tmp_path / 'ran')!r}, 'w'); os.execv(sys.argv[1], sys.argv[1:])"
    words = ["{python}", "-Sc", f"import os, sys; {script}", *once, *program("right")[2:]]
    backend = load_backend("command", run=words)
    first, second = (Attempt(Judge(ABS), backend).once() for _ in range(2))
    assert (first.status, second.status) == ("pass", "error")
    assert "wrote nothing to {outputs}, and no out0.npy" in second.message


@pytest.mark.parametrize(
    ("step", "code", "status", "stage", "words"),
    [
        (
            "compile",
            "sys.exit('no luck')",
            "error",
            "compile",
            "compile command exited with 1: no luck",
        ),
        ("run", "sys.exit('no luck')", "error", "run", "run command exited with 1: no luck"),
        ("run", "dict()['abs']", "error", "run", "exited with 1: KeyError: 'abs'\nTraceback"),
        ("run", "sys.exit('loading\\nno luck')", "error", "run", "with 1: no luck\nloading"),
        ("run", "os.kill(os.getpid(), 9)", "error", "run", "killed by signal 9"),
        ("run", "open(sys.argv[2] + '/out0.npy', 'w')", "error", "run", "no .npy file"),
        ("compile", "sys.exit(69)", "unsupported", "compile", "exited with 69"),
        ("compile", "sys.exit('NYI: abs')", "unsupported", "compile", "NYI: abs"),
        ("compile", "sys.exit(65)", "error", "compile", "it refused a valid graph"),
    ],
)
def test_a_failure_says_which_step_and_why(step, code, status, stage, words):
    found = attempt(**{"run": python("pass"), step: python(code)}, unsupported="^NYI")
    assert (found.status, found.stage) == (status, stage)
    assert words in found.message


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("sys.exit(65)", "pass"),
        ("sys.exit('error: bad operand')", "pass"),
        ("sys.exit('out of memory')", "error"),
        ("print('error: bad operand', file=sys.stderr); os.kill(os.getpid(), 9)", "error"),
        ("print('error: bad operand', file=sys.stderr); sys.exit(128 + 11)", "error"),
    ],
)
def test_only_a_stated_signal_is_a_refusal(code, status):
    graph = replace(ABS.graph, nodes=(replace(ABS.graph.nodes[0], op="clz"),))
    trial = replace(ABS, graph=graph, invalid=True)
    assert attempt(trial, run=python(code), refused="bad operand").status == status


def test_a_server_that_a_command_starts_is_not_waited_for(tmp_path):
    os.mkfifo(release := tmp_path / "release")
    serve = f"os.fork() or open({str(release)!r}).read()"
    assert attempt(compile=python(serve)).status == "pass"
    release.write_text("")


def test_with_no_run_command_only_compiling_is_checked():
    assert attempt(compile=python("pass")).against == "code"
    assert attempt(compile=python("sys.exit(1)")).status == "error"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "takes {graph}"),
        ({"run": "prog {graph} {outputs}"}, "no shell"),
        ({"run": ["{python}", {"graph": None}]}, "put it in quotes"),
        ({"run": ["{python}", "{graph}"]}, "must take {outputs}"),
        ({"run": ["./absent", "{graph}", "{outputs}"]}, "absent of its run command is missing"),
        ({"run": ["{python}", "runn.py", "{graph}"]}, "script runn.py of its run command is miss"),
        ({"batch": ["{python}", "-u", "runn.py", "{pack}"]}, "script runn.py of its batch command"),
        ({"compile": [sys.executable, "absent.py", "{graph}"]}, "script absent.py of its compile"),
        ({"runs": python("pass")}, "unknown option 'runs'; did you mean 'run'"),
        ({"run": python("pass"), "format": "onnx"}, "tosa or mlir"),
        ({"run": python("pass"), "refused": "("}, "no regular expression"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(Unavailable, match=message):
        load_backend("command", **options)


@pytest.mark.parametrize("words", [["-m", "json.tool"], ["-W", "ignore"], ["{work}/made.py"]])
def test_python_needs_no_script_that_exists_at_the_start(words):
    assert load_backend("command", compile=["{python}", *words, "{graph}"]).compile_only


def test_artifacts_keep_the_log_and_the_compilers_files(tmp_path):
    write(tmp_path / "tool.py", "import sys; open(sys.argv[2], 'w').write('vmul'); sys.exit('ICE')")
    build = f"""
        targets:
          mine:
            suite: {SUITE / "mul_shift.yaml"}
            backend: command
            options:
              compile: ["{{python}}", tool.py, "{{graph}}", "{{work}}/out.s"]
              run: ["{{python}}", "{{outputs}}"]
            include: ["*"]
            markers: smoke
        """
    write(tmp_path / "BUILD.yaml", build)
    (tmp_path / "below").mkdir()
    done = run("--artifacts=kept", "--jobs=0", cwd=tmp_path / "below")
    assert set(done.statuses) - {"excluded"} == {"error"}
    kept = {path.name: path.read_bytes() for path in tmp_path.glob("below/kept/*/*/*/*.*")}
    assert b"vmul" in kept.values()
    assert any(data.startswith(b"$ ") and b"ICE" in data for data in kept.values())


@pytest.mark.parametrize("name", ["python_class", "command"])
def test_an_example_passes_and_is_short(name):
    path = f"{TOOLS}{os.pathsep}{os.environ['PATH']}"
    done = run("--jobs=0", cwd=EXAMPLES / name, env={"PATH": path})
    assert (done.code, set(done.statuses) - {"excluded"}) == (0, {"pass"}), done.output
    files = [*(EXAMPLES / name).glob("*.py"), EXAMPLES / name / "BUILD.yaml"]
    assert sum(len(file.read_text().splitlines()) for file in files) < 40


FLOOD = """
    import os, sys

    def flood():
        for _ in range(100):
            os.write(2, b"caf\\xe9 \\xff\\xfe noise\\n" * 10_000)

    flood()
    os.write(2, b"NYI: \\xff\\n" if "unsupported" in sys.argv else b"")
    flood()
    open(os.fsencode(sys.argv[2]) + b"/out.s", "wb").write(b"; caf\\xe9\\nvmul\\n")
    open(os.fsencode(sys.argv[2]) + b"/\\xff.s", "wb").write(b"")
    sys.exit("last words" if "passes" not in sys.argv else 0)
"""


def test_a_flood_of_bytes_that_are_not_text_changes_no_status(tmp_path):
    write(tmp_path / "flood.py", FLOOD)
    manifest = """
        op: abs
        cases:
          - name: checked
            inputs: {input1: {dtype: i32, values: [-1]}}
            checks: {work.out.s: "CHECK: vmul"}
    """
    write(tmp_path / "cases.yaml", manifest)
    targets = "".join(
        f"""
          {name}:
            suite: cases.yaml
            backend: command
            options:
              compile: ["{{python}}", flood.py, "{{graph}}", "{{work}}", {name}]
              unsupported: ^NYI
            include: ["*"]"""
        for name in ("passes", "unsupported", "fails")
    )
    write(tmp_path / "BUILD.yaml", f"        targets:{targets}")
    results = {r["target"]: r for r in run("--jobs=0", cwd=tmp_path).results}
    assert [r["status"] for r in results.values()] == ["pass", "unsupported", "error"]
    assert results["passes"]["checked"] == ["work.out.s"]
    assert "last words" in results["fails"]["message"]


def test_only_the_start_and_the_end_of_a_long_output_are_kept():
    code = "print('first'); os.write(1, b'x' * 50_000_000); print('last')"
    backend = load_backend("command", compile=["{python}", "-u", *python(code)[1:]])
    log = backend.code(ABS.graph, ABS.inputs)["command.log"]
    assert len(log) < 1_000_000
    assert "\nfirst\nxxx" in log and "bytes left out]\nxxx" in log and "xxxlast\n" in log
