"""Starting `python -m tosa_harness` as a fork of a process that has made its imports already.

Imports are nine tenths of a small run, and the tests make hundreds of such runs. A fork is still a
process of its own, with its own folder, environment, output and exit code. The tests of the manual
start the program afresh, as does any call whose environment changes how Python starts.
"""

import gc
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import threading
from functools import cache
from importlib import import_module
from pathlib import Path

_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_")
_LONGEST_REQUEST = 1 << 20


def can_fork(environment):
    """Say whether a fork behaves as a new process with this environment would."""
    _, at_start = _server()
    has_another_copy = any(Path(folder, "tosa_harness").exists() for folder in _path(environment))
    return _start_up_variables(environment) == at_start and not has_another_copy


def fork(words, cwd, environment, timeout):
    """Run the program, and return its exit code and all that it printed."""
    connection, _ = _server()
    reader, writer = os.pipe()
    socket.send_fds(connection, [json.dumps([words, str(cwd), environment]).encode()], [writer])
    os.close(writer)
    killer = threading.Timer(timeout, os.kill, [int(connection.recv(32)), signal.SIGKILL])
    killer.start()
    with os.fdopen(reader, encoding="utf-8") as pipe:
        output = pipe.read()
    code = int(connection.recv(32))
    killer.cancel()
    return code, output


def _path(environment):
    return [folder for folder in environment.get("PYTHONPATH", "").split(os.pathsep) if folder]


def _start_up_variables(environment):
    return {
        name: value
        for name, value in environment.items()
        if name.startswith(_READ_AT_START) and name != "PYTHONPATH"
    }


@cache
def _server():
    """Start the process that forks. It ends when our end of its socket closes."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with theirs:
        subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, env=environment)
    return ours, _start_up_variables(environment)


def _preload():
    from tosa_harness.engine.process import tune_process

    tune_process()
    for module in pkgutil.walk_packages(import_module("tosa_harness").__path__, "tosa_harness."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    _build(import_module("tosa_harness.cases.validation").StrictModel)
    gc.freeze()


def _build(model):
    """Have pydantic make the validators that it would make at their first use."""
    model.model_rebuild()
    for subclass in model.__subclasses__():
        _build(subclass)


def _fork_on_request():
    """Serve requests. This returns only in a fork, with the request that the fork is for."""
    with socket.socket(fileno=os.dup(0)) as connection:
        while True:
            request, pipes, _, _ = socket.recv_fds(connection, _LONGEST_REQUEST, 1)
            if not request:
                sys.exit()
            if not (child := os.fork()):
                return *json.loads(request), pipes[0]
            os.close(pipes[0])
            connection.send(b"%d" % child)
            connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _become_the_program(words, cwd, environment, pipe):
    os.dup2(os.open(os.devnull, os.O_RDONLY | os.O_CLOEXEC), 0)
    os.dup2(pipe, 1)
    os.dup2(pipe, 2)
    os.close(pipe)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)  # the old one was for a file
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = _path(environment)
    sys.argv[1:] = words
    runpy.run_module("tosa_harness", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _preload()
    _become_the_program(*_fork_on_request())
