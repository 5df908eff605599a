"""Waits until its standard input is closed, and then kills an interpreter and removes its folder.

    python guard.py PROCESS_ID FOLDER

nnbench cannot do that itself when it is killed, as its workers are at the end of every study.
"""

import shutil
import signal
import subprocess
import sys
from contextlib import suppress


def guard(process_id: int, folder: str) -> None:
    """Wait until the standard input closes, then kill the process and its descendants and delete the folder.

    Ctrl+C is ignored.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import psutil

    processes = []
    with suppress(psutil.Error):
        processes.append(psutil.Process(process_id))  # this will not mistake a later process with the same id for it
    sys.stdin.buffer.read()
    with suppress(psutil.Error):
        processes += [child for process in processes for child in process.children(recursive=True)]
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(processes, timeout=1)  # Windows does not remove a folder in which a process runs
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    if sys.argv[-1] == "detached":
        guard(int(sys.argv[1]), sys.argv[2])
    else:
        # A worker is killed together with all its descendants. Once this process has ended, its child is none of them.
        subprocess.Popen([sys.executable, "-P", *sys.argv, "detached"], stdin=sys.stdin, start_new_session=True)
