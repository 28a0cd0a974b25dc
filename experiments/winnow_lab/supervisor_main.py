"""Starts, times and reaps the processes under test: one JSON request per line in, one JSON reply per line out.

This is a process of its own for two reasons. Linux counts a parent's resident memory in its child's peak, so the
parent must be small. And when the lab dies, even by SIGKILL, our input closes and we end the run in flight.
"""
import json
import os
import select
import signal
import sys
import time


def start(command: list[str], directory: str, env: dict[str, str], output: str) -> int:
    os.chdir(directory)
    redirections = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                    (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT, 0o600),
                    (os.POSIX_SPAWN_DUP2, 1, 2)]
    return os.posix_spawnp(command[0], command, os.environ | env, file_actions=redirections, setsid=True,
                           setsigdef=[signal.SIGPIPE, signal.SIGXFSZ])


def await_exit(pid: int, timeout_s: float, child_signals: int) -> bool:
    """Returns whether the process ended in time. It is not reaped, so its group's number stays ours."""
    deadline = time.monotonic() + timeout_s
    while os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        ready = select.select([child_signals, sys.stdin], [], [], max(0, deadline - time.monotonic()))[0]
        if not ready:
            return False
        if sys.stdin in ready:
            sys.exit()
        os.read(child_signals, 4096)
    return True


def supervise(line: str, child_signals: int) -> dict[str, object]:
    request = json.loads(line)
    started_ns = time.monotonic_ns()
    try:
        pid = start(request["command"], request["directory"], request["env"], request["output"])
    except OSError as error:
        return {"error": f"cannot start {request['command'][0]}: {error}"}
    try:
        in_time = await_exit(pid, request["timeout_s"], child_signals)
        ended_ns = time.monotonic_ns()
    finally:
        # Whatever the run left behind would disturb the next one.
        os.killpg(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    return {"status": os.waitstatus_to_exitcode(status), "timed_out": not in_time, "started_ns": started_ns,
            "wall_ms": (ended_ns - started_ns) / 1e6, "cpu_ms": (usage.ru_utime + usage.ru_stime) * 1e3,
            "peak_rss_mb": usage.ru_maxrss / 1024}


def main() -> None:
    child_signals, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    for line in sys.stdin:
        print(json.dumps(supervise(line, child_signals)), flush=True)


if __name__ == "__main__":
    main()
