"""Saves the input and the output that the manual's script takes from PyTorch."""

import numpy as np

x = np.float32([np.inf, 1, -1])
np.save("x.npy", x)
np.save("y.npy", np.maximum(x, 0))
