"""Has the fork server run a test runner in this process's stead, and ends as that did.

    python -I -S client.py SOCKET [INTERPRETER FLAGS] -- (-m MODULE | FILE) [ARGUMENTS]

It starts the server if there is none, and runs the command itself if the server will not.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import posix
import sys

_FORWARDED = (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP, _signal.SIGQUIT)
# The first has chaos-edge end a process with the run. The second has the probe report to the run.
_OF_ONE_RUN = (b"CHAOS_EDGE_RUN", b"CHAOS_PROBE")


def main() -> None:
    split = sys.argv.index("--")
    path, flags, command = sys.argv[1], sys.argv[2:split], sys.argv[split + 1 :]
    cwd = posix.getcwd()
    try:
        server = _connect(path, flags, cwd)
        request = marshal.dumps((cwd, dict(posix.environ), command))
        streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
        server.sendmsg([len(request).to_bytes(4, "big")], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
        server.sendall(request)
        child = _receive(server)
    except OSError:
        child = None
    if child is None:
        posix.chdir(cwd)
        posix.execv(sys.executable, [sys.executable, *flags, *command])
    for number in _FORWARDED:
        _signal.signal(number, lambda number, _: _signal_group(child, number))
    status = _receive(server)
    if status is None:
        _signal_group(child, _signal.SIGKILL)
        sys.exit("chaos-edge: the fork server ended before the tests did.")
    if posix.WIFSIGNALED(status):
        if posix.WTERMSIG(status) != _signal.SIGKILL:
            _signal.signal(posix.WTERMSIG(status), _signal.SIG_DFL)
        posix.kill(posix.getpid(), posix.WTERMSIG(status))
    posix._exit(posix.WEXITSTATUS(status))


def _connect(path: str, flags: "list[str]", cwd: str) -> _socket.socket:
    # A socket's whole path may be too long for its address.
    folder, _, name = path.rpartition("/")
    posix.chdir(folder)
    listener = _socket.socket(_socket.AF_UNIX)
    mask = posix.umask(0o077)
    try:
        # Of the runs that start together only one can bind, and the others wait in its backlog.
        listener.bind(name)
    except OSError:
        posix.umask(mask)
    else:
        posix.umask(mask)
        listener.listen(128)
        _start_server(listener.fileno(), path, flags, cwd)
    listener.close()
    server = _socket.socket(_socket.AF_UNIX)
    server.connect(name)
    return server


def _start_server(listener: int, path: str, flags: "list[str]", cwd: str) -> None:
    """As an orphan in a session of its own, so that it outlives this run."""
    if middle := posix.fork():
        posix.waitpid(middle, 0)
        return
    try:
        posix.setsid()
        if posix.fork() == 0:
            posix.chdir(cwd)
            posix.set_inheritable(listener, True)
            nowhere = posix.open("/dev/null", posix.O_RDWR)
            for stream in (0, 1, 2):
                posix.dup2(nowhere, stream)
            env = {name: value for name, value in posix.environ.items() if not name.startswith(_OF_ONE_RUN)}
            start = (
                "import sys; sys.path[:1] = filter(None, sys.path[:1]); import chaos_edge_probe.shortcut.server as s"
            )
            arguments = [str(listener), path, posix.environ[b"CHAOS_PROBE"].decode()]
            posix.execve(sys.executable, [sys.executable, *flags, "-c", start + "; s.main()", *arguments], env)
    finally:
        posix._exit(0)


def _receive(server: _socket.socket) -> "int | None":
    data = server.recv(4, _socket.MSG_WAITALL)
    return int.from_bytes(data, "big") if len(data) == 4 else None


def _signal_group(leader: int, number: int) -> None:
    try:
        posix.killpg(leader, number)
    except OSError:
        # It has ended meanwhile.
        pass


main()
