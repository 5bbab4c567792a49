"""NumPy in joblib's processes. The argument scales the work."""
import sys

import numpy as np
from joblib import Parallel, delayed


def error_of(seed):
    a = np.random.default_rng(seed).random((200, 200))
    q, r = np.linalg.qr(a)
    return abs(q @ r - a).max()


assert max(Parallel(n_jobs=-1)(delayed(error_of)(i) for i in range(20 * int(sys.argv[1])))) < 1e-9
