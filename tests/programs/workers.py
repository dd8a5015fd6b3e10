"""Does sums in threads, in a subprocess and in forked workers, and takes a timer's signal."""

import multiprocessing
import signal
import subprocess
import threading


def total(count: int) -> int:
    return sum(range(count))


sums = []
threads = [threading.Thread(target=lambda: sums.append(total(10_000))) for _ in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(sums)
print(*subprocess.getstatusoutput("echo child; exit 3"))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(total, [10, 100, 1000]))
    pool.close()
    pool.join()
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.005)
    while True:
        pass
except KeyboardInterrupt:
    print("interrupted")
