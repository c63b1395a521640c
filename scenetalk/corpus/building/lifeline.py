"""A local worker's first step. It imports next to nothing, so that it runs before anyone can press Ctrl-C."""

import multiprocessing
import os
import signal
import threading


def follow_parent() -> None:
    """End without a traceback on Ctrl-C, and never outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait_then_exit() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_then_exit, daemon=True).start()
