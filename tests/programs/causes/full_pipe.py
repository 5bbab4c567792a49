"""Cause: hang, in export. It waits for a child that has filled its pipe; the fix reads it."""
import signal
import subprocess
import sys


def export():
    child = subprocess.Popen(["seq", "1000000"], stdout=subprocess.PIPE)
    return child.communicate() if sys.argv[1:] else child.wait()


signal.alarm(3)
export()
