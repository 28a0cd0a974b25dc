#!/usr/bin/python3 -S
"""Stands in for a JVM, so that the lab's tests take milliseconds and know what the answers must be.

It is steered by -D options: outcome, needs_mb (it runs out of memory in less), pauses (their lengths in ms), print,
journal (a file to which it adds a line for each run) and gate (a file for which it waits).
"""
import json
import os
import signal
import sys
import time

arguments = sys.argv[1:]


def option(prefix, default=None):
    return next((argument[len(prefix):] for argument in reversed(arguments) if argument.startswith(prefix)), default)


def answer_questions():
    if option("-XX:GC=") == "help":
        print("Collectors, for -XX:GC=NAME:\n  none        Never collects\n  scavenge    Generational\n"
              "  scramble    For tests only\n  semispace   Copies everything")
        sys.exit()
    if "-XX:+Misspelt" in arguments:
        sys.exit("Unrecognized VM option 'Misspelt'")
    if "-version" in arguments:
        print('openjdk version "17"\n' + option("-Dvm=", "Winnow VM (build 0)"), file=sys.stderr)
        sys.exit()


def write_statistics():
    pauses = [{"name": "Young", "start_ms": 0, "duration_ms": float(length), "used_before_bytes": 9 << 20,
               "used_after_bytes": 2 << 20, "work_ms": 2 * float(length), "serial_ms": 1, "critical_path_ms": 2}
              for length in option("-Dpauses=", "").split(",") if length]
    gc = {"stall_total_ms": 0.5, "assist_total_ms": 0, "allocated_bytes": 0, "phases": {}, "concurrent_phases": {}}
    with open(option("-XX:StatsFile=", os.devnull), "w") as statistics:
        json.dump({"schema": 1, "options": {"ParallelGCThreads": 2, "StatsFile": statistics.name}, "gc": gc,
                   "pauses": pauses, "memory": {"code_bytes": 2048},
                   "cpu": {"process_ms": 9, "pause_ms": 4, "concurrent_ms": 0, "compiler_ms": 1}}, statistics)


def finish():
    outcome = option("-Doutcome=", "ok")
    if outcome == "oom" or int(option("-Xmx", "9999m")[:-1]) < int(option("-Dneeds_mb=", "0")):
        sys.exit("java.lang.OutOfMemoryError: Java heap space")
    if outcome == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if outcome == "timeout":
        time.sleep(60)
    if outcome == "ok":
        print(option("-Dprint=", "===== PASSED in 7 msec ====="))
    sys.exit({"wrong": "Validation FAILED: the checksum differs", "failed": "<b>broken</b>"}.get(outcome))


answer_questions()
if journal := option("-Djournal="):
    with open(journal, "a") as file:
        print(json.dumps({"pid": os.getpid(), "arguments": arguments, "directory": os.getcwd(),
                          "mark": os.environ.get("MARK"), "task": os.environ.get("SLURM_JOB_ID")}), file=file)
while not os.path.exists(option("-Dgate=", "/")):
    time.sleep(0.02)
write_statistics()
finish()
